"""XBRL facts, from inline tags and from instance documents."""
