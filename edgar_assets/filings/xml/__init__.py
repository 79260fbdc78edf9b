"""XML forms as readable text."""
