"""Where sentences end."""

import re

# A full stop after an initial or a usual abbreviation ends no sentence: "the U.S. Department", "Acme Inc. (Acme)".
SENTENCE_END = re.compile(
    r"[\n.?!](?:(?<=\n)"
    r"|(?<!\b[A-Za-z]\.)(?<!\b(?:Co|Dr|Mr|Ms|No|St)\.)(?<!\b(?:Inc|Ltd)\.)(?<!\bCorp\.)[”\")]? (?=[“\"(]?[A-Z]))"
)
