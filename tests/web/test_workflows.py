import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest

from edgar_assets.cli import main
from tests.servers import program

WORKFLOWS = [Path(__file__).parents[2] / "docs" / "examples" / name for name in ("refresh.yml", "pages.yml")]


def test_actionlint_accepts_the_examples():
    result = subprocess.run([program("actionlint"), *WORKFLOWS], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_the_examples_use_commands_and_options_that_exist(workflow):
    lines = re.findall(r"^(?: +| +run: )edgar-assets (.+)$", workflow.read_text(), re.M)
    assert lines
    for name, *arguments in map(shlex.split, lines):
        options = {option for each in main.get_command(click.Context(main), name).params for option in each.opts}
        assert {argument for argument in arguments if argument.startswith("--")} <= options
