"""The one set of queries behind the API, the app's pages and the static site."""
