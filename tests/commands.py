"""Runs the installed commands as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

from edgar_assets.settings import PREFIX

BIN = Path(sys.executable).parent


def environment(home, **settings):
    return os.environ | {PREFIX + name.upper(): str(value) for name, value in {"home": home, **settings}.items()}


def edgar_assets(*arguments, home, status=0, cwd=None, **settings):
    command = [BIN / "edgar-assets", *map(str, arguments)]
    result = subprocess.run(command, env=environment(home, **settings), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result


def sql(query, *options, home, **settings):
    return json.loads(edgar_assets("sql", query, "--format", "json", *options, home=home, **settings).stdout)
