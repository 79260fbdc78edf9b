"""FRED: which series to get, the client, and what its replies mean."""
