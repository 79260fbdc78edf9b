"""Stored bytes into filings, documents, Items and chunks."""
