"""Embeddings, factors, search and the document API."""
