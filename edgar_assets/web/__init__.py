"""The two front ends: the app with its HTTP API, and the static site. They share queries, pages and templates."""
