"""Alembic's entry point; `Catalog.migrate` passes in the connection."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="format_version")
context.run_migrations()
