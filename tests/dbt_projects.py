"""Copies of the package's dbt project, for tests that change it."""

import shutil

import pytest

from edgar_assets.pipeline.numbers.marts import definitions

PER_COMPANY = "{{ config(tags='per_company') }} "
SOURCE_TEST = """
sources:
  - name: store
    database: edgar
    schema: main
    tables: [{name: facts, columns: [{name: cik, data_tests: [unique]}]}]
"""


def copy_project(parent):
    ignored = shutil.ignore_patterns("target", "logs", "*.duckdb")
    return shutil.copytree(definitions.FOLDER, parent / "dbt_project", ignore=ignored)


@pytest.fixture(name="edit_project")
def edit_project_fixture(tmp_path, monkeypatch):
    """A function that writes a file into the project that the pipeline runs."""
    monkeypatch.setattr(definitions, "FOLDER", copy_project(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def edit(name, text):
        path = definitions.FOLDER / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return edit
