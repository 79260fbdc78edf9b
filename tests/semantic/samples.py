"""Small invented filings, put into a store through the real reader."""

import hashlib

from edgar_assets import read_filing
from edgar_assets.pipeline.corpus.identity import Hints, identify
from edgar_assets.pipeline.corpus.rows import corpus_rows
from edgar_assets.store import Unit
from edgar_assets.store.tables.corpus import PARSED

NAMES = {1: "Alder Chips Inc", 2: "Birch Foods Corp", 3: "Birch Power Co", 4: "Cedar Bank"}
TITLES = {"1": "Business", "1A": "Risk Factors", "2": "Properties", "7": "Management's Discussion and Analysis"}

AI = (
    "We design accelerators for artificial intelligence. Customers use them to train large language models and other "
    "neural networks, and demand for generative AI inference in the data center grew strongly throughout the year, "
    "as more of them moved machine learning from the laboratory into their products."
)
SOUP = (
    "We make canned soups, frozen dumplings and pickles. Grocers and restaurants buy them under our own brands, and "
    "most of our vegetables come from farms within a day's drive of the kitchens where we cook and pack them, which "
    "keeps the flavor that shoppers have come to expect from us."
)
HACKERS = (
    "Criminals may break into our computer networks, steal confidential customer data and demand a ransom. A "
    "cyberattack of that kind could halt our operations for weeks, and our insurance might not cover the whole cost "
    "of restoring the systems or of answering the claims that would follow."
)
FLOOD = (
    "Our only factory stands beside a river that has burst its banks twice in ten years. Another flood would stop "
    "production until the machines were dried or replaced, and we keep too few finished goods in stock to serve "
    "our customers for more than a month while that work went on."
)


def accession(cik, serial):
    return f"{cik:010}-24-{serial:06}"


def html(*blocks):
    return "<html><body>" + "".join(each if each[0] == "<" else f"<p>{each}</p>" for each in blocks) + "</body></html>"


def submission(cik, serial, items, *, form="10-K", accepted="20240301120000", period="20231231", exhibits=None):
    """`items` maps an Item's number to its paragraphs, and `exhibits` a type to its."""
    blocks = []
    for item, paragraphs in items.items():
        blocks += [f"<p><b>Item {item}. {TITLES.get(item, 'Other Events')}</b></p>", *paragraphs]
    documents = {form: blocks, **(exhibits or {})}
    header = (
        f"<SEC-DOCUMENT>{accession(cik, serial)}.txt : {accepted[:8]}\n<SEC-HEADER>\n<ACCEPTANCE-DATETIME>{accepted}\n"
        f"ACCESSION NUMBER:\t\t{accession(cik, serial)}\nCONFORMED SUBMISSION TYPE:\t{form}\n"
        f"PUBLIC DOCUMENT COUNT:\t\t{len(documents)}\nCONFORMED PERIOD OF REPORT:\t{period}\n"
        f"FILED AS OF DATE:\t\t{accepted[:8]}\n\nFILER:\n\n\tCOMPANY DATA:\n"
        f"\t\tCOMPANY CONFORMED NAME:\t\t\t{NAMES[cik]}\n\t\tCENTRAL INDEX KEY:\t\t\t{cik:010}\n</SEC-HEADER>\n"
    )
    bodies = (
        f"<DOCUMENT>\n<TYPE>{type}\n<SEQUENCE>{at}\n<FILENAME>d{at}.htm\n<TEXT>\n{html(*blocks)}\n</TEXT>\n</DOCUMENT>\n"
        for at, (type, blocks) in enumerate(documents.items(), 1)
    )
    return f"{header}{''.join(bodies)}</SEC-DOCUMENT>\n".encode()


def add(store, source, key=None, hints=None):
    """Add a filing, or replace it as a correction does. Returns its accession."""
    filing = read_filing(source, hints and hints.form)
    who = identify(key or filing.header.accession, filing.header, hints or Hints())
    unit = Unit(who.accession, who.company_id, basis=store.ledger.seq())
    store.commit(PARSED, [unit], corpus_rows(filing, who, hashlib.sha256(filing.raw).hexdigest(), 1))
    return who.accession


def withdraw(store, cik, serial):
    store.commit(PARSED, [Unit(accession(cik, serial), str(cik), basis=store.ledger.seq(), state="withdrawn")], {})


def with_settings(store, **changes):
    return type(store)(store.settings.model_copy(update=changes))
