"""Whether the reader's markdown, Items and facts are right. The truth comes from lxml, from labels and from the SEC."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape

import lxml.html
from lxml.html import HtmlElement

from benchmarks.bench import Bench
from benchmarks.labels import Label, labels_by_file, letters
from benchmarks.report import figure, share, table, tally
from edgar_assets import read_filing
from edgar_assets.filings import decode_text
from edgar_assets.filings.records import Filing

WORD = re.compile(r"[A-Za-z]{3,}")
NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+")
YEAR = re.compile(r"\b20\d\d\b")
FIGURE = re.compile(r"[$( ]*\d[\d,.]*[ )%]*")
BLOCK_END = "\u2029"


def markdown(bench: Bench) -> str:
    counts = Counter[str]()
    for report in bench.reports:
        counts += _compare(report.path.read_bytes(), report.form)
    rows = [
        ["Words kept, page furniture aside", share(counts["words kept"], counts["words"], 2)],
        ["Numbers kept", share(counts["numbers kept"], counts["numbers"], 3)],
        ["Tagged figures under the year of their XBRL context", share(counts["dated right"], counts["dated"], 2)],
        [
            "Cells with only `$`, `)` or `%`, for 100 figures",
            figure(100 * counts["symbols"] / (counts["figures"] or 1)),
        ],
    ]
    return table([f"{len(bench.reports)} reports", "Result"], rows)


def _compare(raw: bytes, form: str) -> Counter[str]:
    written = unescape(re.sub(r"\\([^|])", r"\1", read_filing(raw, form).documents[0].markdown))
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    page = lxml.html.document_fromstring(decode_text(raw).encode(), parser)
    years = dict(_tagged_under_years(page))
    shown = _shown_text(page)
    words, numbers = _words_but_furniture(shown), Counter(NUMBER.findall(shown))
    dated = {(number, year) for number, year in years.items() if numbers[number] == 1}
    cells = list(_cells(written))
    placed = {(number, *set(YEAR.findall(heading))) for heading, cell in cells for number in NUMBER.findall(cell)}
    return Counter(
        {
            "words": words.total(),
            "words kept": (words & Counter(WORD.findall(written))).total(),
            "numbers": numbers.total(),
            "numbers kept": (numbers & Counter(NUMBER.findall(written))).total(),
            "dated": len(dated),
            "dated right": len(dated & placed),
            "figures": sum(bool(FIGURE.fullmatch(cell)) for _, cell in cells),
            "symbols": sum(cell in ("$", ")", "%", ")%") for _, cell in cells),
        }
    )


def _shown_text(page: HtmlElement) -> str:
    for element in list(page.iter()):
        style = element.get("style", "").replace(" ", "").lower()
        if element.tag in ("head", "script", "style") or "display:none" in style:
            element.clear(keep_tail=True)
        elif element.tag in ("p", "div", "br", "li", "td", "th") and "display:inline" not in style:
            element.tail = BLOCK_END + (element.tail or "")
    return page.text_content()


def _words_but_furniture(shown: str) -> Counter[str]:
    """A short block that comes four times or more is taken for a page's header or footer."""
    blocks = [tuple(WORD.findall(block)) for block in shown.split(BLOCK_END)]
    times = Counter(blocks)
    return Counter(word for block in blocks if len(block) > 25 or times[block] < 4 for word in block)


def _tagged_under_years(page: HtmlElement) -> Iterator[tuple[str, str]]:
    """Figures in tables that compare years, where the filer's own tag agrees with the heading above."""
    ends = {each.get("id"): YEAR.findall(" ".join(each.itertext())) for each in page.iter("xbrli:context")}
    for source in page.xpath("//table[not(.//*[@rowspan > 1])]"):
        above: dict[int, set[str]] = {}
        is_header = True
        for row in source.iter("tr"):
            is_header = is_header and not list(row.iter("ix:nonfraction"))
            for columns, cell in _spread(row):
                if is_header and columns.start:
                    for column in columns:
                        above.setdefault(column, set()).update(YEAR.findall(cell.text_content()))
                years = set().union(*(above.get(column, ()) for column in columns))
                for fact in cell.iter("ix:nonfraction"):
                    tagged = ends.get(fact.get("contextref"), [])[-1:]
                    if tagged and list(years) == tagged and len(set().union(*above.values())) > 1:
                        yield fact.text_content().strip(), tagged[0]


def _spread(row: HtmlElement) -> Iterator[tuple[range, HtmlElement]]:
    start = 0
    for cell in row:
        span = cell.get("colspan", "")
        columns = range(start, start := start + (int(span) if span.isdigit() else 1))
        yield columns, cell


def _cells(written: str) -> Iterator[tuple[str, str]]:
    """Each cell of a markdown table, with its column's heading."""
    for lines in re.findall(r"(?m)(?:^\|.*\n?)+", written):
        headings, *rows = ([cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in lines.splitlines())
        for row in rows[1:]:
            yield from zip(headings, row, strict=False)


def items(bench: Bench) -> str:
    outcomes: dict[str, list[bool]] = {"All Items": [], "Hard ones": [], "Pointers followed to their text": []}
    for path, labels in labels_by_file(bench, "items").items():
        filing = read_filing(path, labels[0]["form"])
        for label in labels:
            text = _item_text(filing, label)
            is_followed = bool(label["target_first"]) and letters(label["target_first"]) in text
            is_right = is_followed or _is_whole(text, label)
            outcomes["All Items"].append(is_right)
            outcomes["Hard ones"] += [is_right] * label["hard"]
            outcomes["Pointers followed to their text"] += [is_followed] * bool(label["target_first"])
    return table(["Labelled", "Right"], ([name, tally(each)] for name, each in outcomes.items()))


def _item_text(filing: Filing, label: Label) -> str:
    numbered = (section for section in filing.sections if section.item == label["item"])
    return "".join(letters(each.text) for each in numbered if label["form"] != "10-Q" or each.part == label["part"])


def _is_whole(text: str, label: Label) -> bool:
    has_ends = letters(label["first"]) in text and letters(label["last"]) in text
    return has_ends and abs(len(text) - label["chars"]) <= max(300, label["chars"] / 10)
