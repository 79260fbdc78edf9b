# Refreshes a dataset twice a week, and keeps it as a backup on the release "dataset".
# Copy it to .github/workflows/. It needs the secret EDGAR_ASSETS_USER_AGENT ("Your Name you@example.com"),
# and the variables TICKERS ("AAPL,MSFT") and EDGAR_ASSETS_SOURCE (what pip installs: a git address or a wheel's).
#
# Whoever can read the repository can download the backup, and a backup holds every FRED series. So no FRED key is
# passed here; add one only in a private repository.
name: Refresh the dataset

on:
  schedule:
    - cron: "30 9 * * 2,5"
  workflow_dispatch:

concurrency: dataset

permissions:
  contents: write

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    env:
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        env:
          SOURCE: ${{ vars.EDGAR_ASSETS_SOURCE }}
        run: pip install "$SOURCE"
      - name: Restore the last backup
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          releases=$(gh release list --limit 1000 --json tagName --jq '.[].tagName')
          if grep -qx dataset <<< "$releases"; then
            gh release download dataset --pattern dataset.tar.zst
            edgar-assets restore dataset.tar.zst
          fi
      - name: Fetch and process what is new
        id: run
        continue-on-error: true  # one unreadable filing fails the command, but the rest is worth keeping
        env:
          EDGAR_ASSETS_USER_AGENT: ${{ secrets.EDGAR_ASSETS_USER_AGENT }}
          TICKERS: ${{ vars.TICKERS }}
        run: edgar-assets run --tickers "$TICKERS" --since 2020-01-01
      - name: Save the backup
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          edgar-assets backup --with-raw --force --out dataset.tar.zst
          if gh release view dataset > /dev/null; then
            gh release upload dataset dataset.tar.zst --clobber
          else
            gh release create dataset dataset.tar.zst --notes "Restore it with edgar-assets restore."
          fi
      - name: Report a failed run
        if: steps.run.outcome == 'failure'
        run: |
          edgar-assets status
          exit 1
