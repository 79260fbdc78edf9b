"""Both header dialects as one nested dictionary, keyed by the dissemination tags in lower case."""

import re

from edgar_assets.errors import LimitError

Fields = dict[str, object]

_MAX_DEPTH = 50
_TAG_LINE = re.compile(r"<(/?)([A-Za-z][\w-]*)>(.*)")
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
    lines = [line for line in text.splitlines() if line.strip()]
    blocks = {_key(name) for name in _CLOSED_TAG.findall(text)}
    root: Fields = {}
    # A block is (indent, key, fields). One opened by a tag has the indent -1, so only its end tag closes it.
    open_blocks: list[tuple[int, str, Fields]] = [(-1, "", root)]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        tag = _TAG_LINE.match(line.lstrip())
        label, colon, value = line.partition(":")
        if not tag and not colon:
            continue
        indent = _indent(line)
        while open_blocks[-1][0] >= indent:
            open_blocks.pop()
        if tag:
            key, value = _key(tag[2]), tag[3].strip()
            if tag[1]:
                _close(open_blocks, key)
            if tag[1] or key in _WRAPPERS:
                continue
            is_block, indent = key in blocks and not value, -1
        else:
            key, value = _labelled(label, value.strip())
            is_block = not value and _indent(following) > indent
        if is_block:
            block: Fields = {}
            _add(open_blocks[-1][2], key, block)
            open_blocks.append((indent, key, block))
            if len(open_blocks) > _MAX_DEPTH:
                raise LimitError(f"The header nests blocks more than {_MAX_DEPTH} deep, which is the limit.")
        else:
            _add(open_blocks[-1][2], key, value)
    return root


def every(fields: Fields, key: str) -> list[object]:
    value = fields.get(key, [])
    return value if isinstance(value, list) else [value]


def first_text(fields: Fields, key: str) -> str | None:
    return next((value for value in every(fields, key) if isinstance(value, str) and value), None)


def _key(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _labelled(label: str, value: str) -> tuple[str, str]:
    key = _key(label)
    key = _TAG_OF_LABEL.get(key, key)
    if key in _CODE_IN_VALUE and (code := _CODE_IN_VALUE[key].search(value[-12:])):
        value = code[1]
    return key, value


def _close(open_blocks: list[tuple[int, str, Fields]], key: str) -> None:
    for depth in range(len(open_blocks) - 1, 0, -1):
        if open_blocks[depth][1] == key:
            del open_blocks[depth:]
            return


def _add(fields: Fields, key: str, value: object) -> None:
    earlier = fields.get(key)
    if earlier is None:
        fields[key] = value
    elif isinstance(earlier, list):
        earlier.append(value)
    else:
        fields[key] = [earlier, value]
