"""Invented reports with figures, Items and projects, in which each edition's words and numbers can be told apart."""

from dataclasses import dataclass

from tests.semantic.samples import FLOOD, NAMES, accession, submission

_PLANTS = {2021: "Vega", 2022: "Rigel", 2023: "Altair", 2024: "Deneb"}
_TOWNS = {2021: "Reno, Nevada", 2022: "Tulsa, Oklahoma", 2023: "Boise, Idaho", 2024: "Mobile, Alabama"}


def tagged(figures):
    """A paragraph of inline XBRL. Each figure is a concept, a first day or None, a last day and a value."""
    contexts, shown = [], []
    for at, (concept, start, end, value) in enumerate(figures):
        period = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
        period = period if start else f"<xbrli:instant>{end}</xbrli:instant>"
        contexts.append(f'<xbrli:context id="c{at}"><xbrli:period>{period}</xbrli:period></xbrli:context>')
        shown.append(
            f'<ix:nonFraction name="us-gaap:{concept}" contextRef="c{at}" unitRef="u">{value}</ix:nonFraction>'
        )
    unit = '<xbrli:unit id="u"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>'
    header = f"<ix:header><ix:resources>{''.join(contexts)}{unit}</ix:resources></ix:header>"
    return f'<div><div style="display:none">{header}</div><p>Our figures were {", ".join(shown)}.</p></div>'


@dataclass(frozen=True)
class Annual:
    """It states its own year and restates the one before, starts a plant, and reprices the one that all mention."""

    cik: int
    year: int
    edition: int = 0

    @property
    def accession(self):
        return accession(self.cik, self.year)

    @property
    def number(self):
        """In every figure and paragraph of this edition, and in no other's."""
        return int(f"7{self.cik}{self.year % 100}{self.edition}7")

    @property
    def plant(self):
        return f"{_PLANTS[self.year]} plant"

    def body(self):
        figures = [
            (concept, f"{year}-01-01", f"{year}-12-31", self.number * scale)
            for year in (self.year, self.year - 1)
            for concept, scale in (("Revenues", 1000), ("NetIncomeLoss", 100))
        ]
        repriced = self.number * 10 ** (self.year - 2020)
        projects = [
            f"We plan to build the {self.plant} in {_TOWNS[self.year]} at an estimated cost of ${self.number}.",
            FLOOD,
            f"We are building the Polaris warehouse in Akron, Ohio at an estimated cost of ${repriced}.",
        ]
        risks = [FLOOD, f"Lawsuit {self.number} is still before the court, and we cannot tell how it will end."]
        items = {"1": projects, "1A": risks, "8": [tagged(figures)]}
        body = submission(self.cik, self.year, items, accepted=f"{self.year + 1}0301120000", period=f"{self.year}1231")
        return body.replace(b"\n\nFILER:", f"\nDATE AS OF CHANGE:\t\t{2030 + self.edition}0101\n\nFILER:".encode())

    def deletion(self):
        return (
            f"<SUBMISSION>\n<CORRECTION>\n<DELETION>\n<TIMESTAMP>20500101:120000\n<ACCESSION-NUMBER>{self.accession}\n"
            f"<TYPE>10-K\n<FILING-DATE>{self.year + 1}0301\n<FILER>\n<COMPANY-DATA>\n"
            f"<CONFORMED-NAME>{NAMES[self.cik]}\n<CIK>{self.cik:010}\n</COMPANY-DATA>\n</FILER>\n</SUBMISSION>\n"
        ).encode()


def event(cik, text="We moved our annual meeting."):
    """A one-line 8-K. Other words make a later edition of it."""
    return submission(cik, 1, {"8.01": [text]}, form="8-K", accepted="20250601120000")
