"""Both header dialects as one nested dictionary, keyed by the dissemination tags in lower case."""

import re
from functools import lru_cache

from edgar_assets.errors import LimitError

Fields = dict[str, object]

_MAX_DEPTH = 50
_CLOSED_TAG = re.compile(r"</([A-Za-z][\w-]*)>")
_WRAPPERS = frozenset({"submission", "sec_document", "sec_header", "ims_document", "ims_header"})
_TAG_OF_LABEL = {
    "business_phone": "phone",
    "central_index_key": "cik",
    "company_conformed_name": "conformed_name",
    "conformed_period_of_report": "period",
    "conformed_submission_type": "type",
    "date_as_of_change": "date_of_filing_date_change",
    "date_of_name_change": "date_changed",
    "ein": "irs_number",
    "filed_as_of_date": "filing_date",
    "item_information": "items",
    "sec_act": "act",
    "sec_file_number": "file_number",
    "standard_industrial_classification": "assigned_sic",
    "street_1": "street1",
    "street_2": "street2",
}
# The archive dialect spells these out: "ELECTRONIC COMPUTERS [3571]", "1934 Act".
_CODE_IN_VALUE = {"assigned_sic": re.compile(r"(\d*)\]?$"), "act": re.compile(r"^19(\d\d) Act$")}


def read_fields(text: str) -> Fields:
    """Unknown blocks are kept, repeated ones become lists, and a tag with no value is an empty string."""
    closed_tags = frozenset(_CLOSED_TAG.findall(text))
    root: Fields = {}
    # The block being filled, and those around it. One opened by a tag has the indent -1: only its end tag closes it.
    fields, fields_key, fields_indent = root, "", -1
    outer: list[tuple[Fields, str, int]] = []
    bare_key, bare_indent = "", 0  # a label with no value, which opens a block if the next line is indented under it
    for line in filter(None, text.splitlines()):
        label, separator, value = line.partition(">" if line[0] == "<" else ":")
        key, indent, tag, code = _read_label(label)
        if not (separator and key):
            continue
        value = value.strip()
        if code and (found := code.search(value[-9:])):
            value = found[1]
        if bare_key:
            if indent > bare_indent or bare_indent < 0:
                outer.append((fields, fields_key, fields_indent))
                fields, fields_key, fields_indent = _open_block(fields, bare_key, len(outer)), bare_key, bare_indent
            bare_key = ""
        while fields_indent >= indent:
            fields, fields_key, fields_indent = outer.pop()
        if tag:
            if key.startswith("/"):
                while key[1:] != fields_key and any(key[1:] == name for _, name, _ in outer):
                    fields, fields_key, fields_indent = outer.pop()
                if outer and key[1:] == fields_key:
                    fields, fields_key, fields_indent = outer.pop()
                continue
            if not value and tag in closed_tags:
                bare_key, bare_indent = key, -1
        elif not value:
            bare_key, bare_indent = key, indent
        if key not in fields:
            fields[key] = value
        elif isinstance(earlier := fields[key], list):
            earlier.append(value)
        else:
            fields[key] = [earlier, value]
    return root


def all_values(fields: Fields, key: str) -> list[object]:
    value = fields.get(key, [])
    return value if isinstance(value, list) else [value]


def first_text(fields: Fields, key: str) -> str | None:
    value = fields.get(key)
    if isinstance(value, list):
        value = next(filter(None, value), None)
    return value if value and isinstance(value, str) else None


@lru_cache(maxsize=1024)
def _read_label(label: str) -> tuple[str, int, str, re.Pattern[str] | None]:
    """Its key (none for a wrapper), its indent, its tag if it is one, and the code to take from its value."""
    key = label.strip("< \t").lower().replace("-", "_").replace(" ", "_")
    key = "" if key in _WRAPPERS else _TAG_OF_LABEL.get(key, key)
    if label.startswith("<"):
        return key, 0, label[1:], None
    return key, len(label) - len(label.lstrip()), "", _CODE_IN_VALUE.get(key)


def _open_block(fields: Fields, key: str, depth: int) -> Fields:
    """Put a block in place of the empty value that was last given to this key."""
    if depth > _MAX_DEPTH:
        raise LimitError(f"The header nests blocks more than {_MAX_DEPTH} deep, which is the limit.")
    block: Fields = {}
    if isinstance(values := fields[key], list):
        values[-1] = block
    else:
        fields[key] = block
    return block
