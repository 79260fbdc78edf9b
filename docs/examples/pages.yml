# Publishes the static site to GitHub Pages from the backup that refresh.yml keeps. It is given no key, and it asks
# nothing of the SEC. Copy it to .github/workflows/, and set Pages to deploy from GitHub Actions.
name: Publish the site

on:
  workflow_run:
    workflows: [Refresh the dataset]
    types: [completed]
  workflow_dispatch:

concurrency: pages

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        env:
          SOURCE: ${{ vars.EDGAR_ASSETS_SOURCE }}
        run: pip install "$SOURCE"
      - name: Download the backup
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: gh release download dataset --pattern dataset.tar.zst
      - name: Build the site
        env:
          EDGAR_ASSETS_APP_URL: ${{ vars.EDGAR_ASSETS_APP_URL }}
        run: |
          edgar-assets restore dataset.tar.zst
          edgar-assets site --out site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
