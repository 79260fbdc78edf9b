import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches `(?:ab)*+` wrongly. `(?>(?:ab)*)` means the same, and works."""
    sources = [*(ROOT / "edgar_assets").rglob("*.py"), *(ROOT / "spid").rglob("*.py")]
    assert sources
    assert [path.name for path in sources if POSSESSIVE_GROUP.search(path.read_text())] == []
