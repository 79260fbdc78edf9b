import re
from pathlib import Path

import click
import pytest

from edgar_assets.cli import main
from edgar_assets.exports.dictionary import BOOKKEEPING, MAIN, data_dictionary
from edgar_assets.store.tables import RELATIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = re.findall(r"(?s)```(sql|python)\n(.*?)```", (ROOT / "docs" / "cookbook.md").read_text())


@pytest.mark.parametrize(("language", "code"), RECIPES, ids=range(len(RECIPES)))
def test_a_cookbook_recipe_gives_an_answer_on_the_demo(demo_store, monkeypatch, capsys, language, code):
    if language == "python":
        monkeypatch.setenv("EDGAR_ASSETS_HOME", str(demo_store.home))
        exec(code, {})
        assert "export" in capsys.readouterr().out
    else:
        with demo_store.connect() as db:
            assert db.execute(code).fetchall()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_queries_bind(page, store):
    text = page.read_text()
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    if queries := re.findall(r"(?s)```sql\n(.*?)```", text):
        with store.connect() as db:
            for query in queries:
                db.execute(query)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_shown_exist_and_take_their_options(page):
    shown = re.findall(r"(?m)(?:^(?:\w+=(?:\S+|\".*\") )*|`)edgar-assets ([a-z][^`#\n]*)", page.read_text())
    for line in shown:
        command, context, words = main, click.Context(main), line.split()
        while isinstance(command, click.Group) and words:
            command = command.get_command(context, words.pop(0))
        assert command, line
        options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options, line


def test_the_data_dictionary_is_current():
    assert (ROOT / "docs" / "data-dictionary.md").read_text().strip() == data_dictionary().strip()


def test_the_joins_in_the_dictionarys_diagram_match_rows_and_never_multiply_them(demo_store):
    assert set(RELATIONS) - set(MAIN) >= BOOKKEEPING
    for name, (parent, *columns) in ((name, join) for name, join in MAIN.items() if join):
        joined = f"select count(*) from {name} join {parent} using ({', '.join(columns)})"
        rows = demo_store.count(RELATIONS[name])[name]
        assert min(rows, 1) <= demo_store.query(joined).item() <= rows, name
