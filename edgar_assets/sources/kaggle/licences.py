"""The licences under which a dataset's rows may be kept and passed on."""

import re

# By SPDX id where there is one, with the names that Kaggle shows.
OPEN_LICENCES = {
    "CC0-1.0": ["CC0: Public Domain", "CC0"],
    "CC-BY-3.0": ["Attribution 3.0 Unported (CC BY 3.0)"],
    "CC-BY-3.0-IGO": ["Attribution 3.0 IGO (CC BY 3.0 IGO)"],
    "CC-BY-4.0": ["Attribution 4.0 International (CC BY 4.0)", "World Bank Dataset Terms of Use"],
    "CC-BY-SA-3.0": ["Attribution-ShareAlike 3.0 Unported (CC BY-SA 3.0)"],
    "CC-BY-SA-4.0": ["Attribution-ShareAlike 4.0 International (CC BY-SA 4.0)"],
    "PDDL-1.0": ["ODC Public Domain Dedication and Licence (PDDL)", "PDDL"],
    "ODC-By-1.0": ["ODC Attribution License (ODC-By)"],
    "DbCL-1.0": ["Database: Open Database, Contents: Database Contents"],
    "CDLA-Permissive-1.0": ["Community Data License Agreement - Permissive - Version 1.0"],
    "Apache-2.0": [],
    "MIT": [],
    "US-Government-Works": ["U.S. Government Works"],
}


def open_licence(name: str) -> str | None:
    """The id of a licence, however it is spelt; None unless it is one of these."""
    by_spelling = {_letters(each): spdx for spdx, names in OPEN_LICENCES.items() for each in (spdx, *names)}
    return by_spelling.get(_letters(name))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
