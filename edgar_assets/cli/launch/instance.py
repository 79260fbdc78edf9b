"""The Dagster instance that the commands and the UI share, so that a command's runs show in the UI."""

import os
import shutil
from pathlib import Path

from edgar_assets.settings import PREFIX, load_settings

CONFIG = Path(__file__).parents[2] / "dagster.yaml"


def prepare_instance() -> Path:
    """Use DAGSTER_HOME, or else a folder in the data folder, and pass the choice on to child processes."""
    home = load_settings().home
    os.environ[f"{PREFIX}HOME"] = str(home)
    os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")  # also where the user's own dagster.yaml is silent
    if not os.environ.get("DAGSTER_HOME"):
        folder = home / "dagster"
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / CONFIG.name).exists():
            shutil.copyfile(CONFIG, folder / CONFIG.name)
        os.environ["DAGSTER_HOME"] = str(folder)
    return Path(os.environ["DAGSTER_HOME"])
