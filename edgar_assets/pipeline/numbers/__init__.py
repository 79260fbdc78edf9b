"""XBRL facts and ownership forms, and the dbt marts that are built on them."""
