"""HTML, with any inline XBRL, in one pass."""
