"""Divide a filing's documents into sections: its Items, what they point to, and everything around them."""

from edgar_assets.filings.items.sections import find_sections

__all__ = ["find_sections"]
