"""The SEC's stylesheet for a form and version, from a folder of files named FORM_VERSION.xsl."""

import re
from datetime import date
from functools import lru_cache
from pathlib import Path

from lxml import etree

from edgar_assets.errors import FilingError
from edgar_assets.filings.encoding import decompress
from edgar_assets.filings.xml.parsing import Element, local_name, parse_xml, safe_parser

_FILE_NAME = re.compile(r"(.+?)(?:_X(\d{2,4}))?\.xslt?(?:\.gz|\.zst)?", re.I)
_FORM_BY_NAME = re.compile(r"document\(\$\w+\)")
_DOLLARS_SINCE = date(2023, 1, 3)  # 13F values were thousands until version X02
_OTHER_NAMES = {"INFORMATIONTABLE": "INFOTABLE"}
_MIN_SHARE_SHOWN = 0.5  # of a form's values; stylesheets reword codes and dates and leave out routing fields


class _NoResources(etree.Resolver):
    """Answers every include and import with nothing, which access control alone does not."""

    def resolve(self, url: str | None, public_id: str | None, context: object) -> object:  # type: ignore[override]
        return self.resolve_string("", context)


def styled_html(data: bytes, form: str, filed: date | None, folder: Path) -> str | None:
    """The form as the SEC shows it, or None if no stylesheet in the folder shows its values."""
    root = parse_xml(data)
    version = re.search(r"\d{2,4}", root.findtext(".//{*}schemaVersion") or "")
    values = [text for element in root.iter() if len(text := (element.text or "").strip()) > 3]
    sample = values[:: len(values) // 100 + 1]
    is_in_thousands = filed and filed < _DOLLARS_SINCE and _key(form).startswith(("13F", "INFOTABLE"))
    for own_version, path in _candidates(folder, form, _version(version[0]) if version else None):
        if is_in_thousands and own_version >= _version("02"):
            continue  # it would head the values "to the nearest dollar"
        if (transform := _compiled(path, path.stat().st_mtime_ns)) is None:
            continue
        for source in (root, _without_namespaces(data)):  # some of the SEC's stylesheets select bare names
            try:
                html = str(transform(source))
            except etree.XSLTError:
                break
            shown = html.replace(",", "").replace("&amp;", "&")
            if sum(value.replace(",", "") in shown for value in sample) >= _MIN_SHARE_SHOWN * len(sample):
                return html
    return None


def _candidates(folder: Path, form: str, version: int | None) -> list[tuple[int, Path]]:
    """The form's own stylesheets by nearness of version, then those of the form it amends, then of its family."""
    names = [_key(name) for name in (form, form.removesuffix("/A"), form.partition("-")[0])]
    ranked = []
    for path in folder.rglob("*.[xX][sS][lL]*"):
        if (parts := _FILE_NAME.fullmatch(path.name)) and _key(parts[1]) in names:
            own = _version(parts[2] or "00")
            ranked.append((names.index(_key(parts[1])), 0 if version is None else abs(own - version), -own, path))
    return [(-newest_first, path) for _, _, newest_first, path in sorted(ranked)]


def _key(form: str) -> str:
    key = re.sub(r"[^A-Z0-9]", "", form.upper()).removeprefix("FORM")
    return _OTHER_NAMES.get(key, key)


def _version(digits: str) -> int:
    return int(digits.ljust(4, "0"))  # X02 is the family of X0201 and X0202


@lru_cache(maxsize=32)
def _compiled(path: Path, modified: int) -> etree.XSLT | None:
    parser = safe_parser()
    parser.resolvers.add(_NoResources())
    try:
        sheet = etree.fromstring(decompress(path.read_bytes()), parser)
        for element in sheet.iter(etree.Element):
            # The SEC hands the form to some stylesheets by file name as well. It is already here, and files are barred.
            if _FORM_BY_NAME.fullmatch(element.get("select", "")):
                element.set("select", "/")
        return etree.XSLT(sheet, access_control=etree.XSLTAccessControl.DENY_ALL)
    except (etree.XMLSyntaxError, etree.XSLTError, FilingError):
        return None


def _without_namespaces(data: bytes) -> Element:
    root = parse_xml(data)
    for element in root.iter(etree.Element):
        element.tag = local_name(element.tag)
    return root
