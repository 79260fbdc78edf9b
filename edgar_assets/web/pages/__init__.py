"""Each page, as a template and what fills it. The app serves these, and the static site writes them to disk."""
