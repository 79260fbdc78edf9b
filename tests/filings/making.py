"""Small filings, written the way EDGAR and filing agents write them."""

import binascii

from edgar_assets.filings import read_filing

HEADER = """<SEC-DOCUMENT>0000000007-24-000001.txt : 20240701
<SEC-HEADER>0000000007-24-000001.hdr.sgml : 20240701
<ACCEPTANCE-DATETIME>{accepted}
ACCESSION NUMBER:\t\t0000000007-24-000001
CONFORMED SUBMISSION TYPE:\t{form}
PUBLIC DOCUMENT COUNT:\t\t9
CONFORMED PERIOD OF REPORT:\t20240628
ITEM INFORMATION:\t\tResults of Operations and Financial Condition
ITEM INFORMATION:\t\tFinancial Statements and Exhibits
FILED AS OF DATE:\t\t{filed}

FILER:

\tCOMPANY DATA:\t
\t\tCOMPANY CONFORMED NAME:\t\t\tLARKSPUR MILLS INC
\t\tCENTRAL INDEX KEY:\t\t\t0000000007
\t\tSTANDARD INDUSTRIAL CLASSIFICATION:\tGRAIN MILL PRODUCTS [2040]
\t\tORGANIZATION NAME:           \t
\t\tFISCAL YEAR END:\t\t\t1231

UNDERWRITER:
\tNAME:\tFIRST

UNDERWRITER:
\tNAME:\tSECOND
</SEC-HEADER>
"""


def submission(*documents, form="8-K", accepted="20240701163000", filed="20240701"):
    """Each document is its type, file name, description and body."""
    parts = [HEADER.format(form=form, accepted=accepted, filed=filed).encode()]
    for sequence, (kind, name, description, body) in enumerate(documents, 1):
        opening = (
            f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>{sequence}\n<FILENAME>{name}\n<DESCRIPTION>{description}\n<TEXT>\n"
        )
        parts += [opening.encode(), body.encode() if isinstance(body, str) else body, b"\n</TEXT>\n</DOCUMENT>\n"]
    return b"".join([*parts, b"</SEC-DOCUMENT>\n"])


def uuencoded(data, wrapper=None):
    """With EDGAR's habits: trailing spaces stripped and a leading dot doubled."""
    lines = [binascii.b2a_uu(data[at : at + 45]).rstrip(b"\n") for at in range(0, len(data), 45)]
    text = (
        b"begin 644 file\n"
        + b"".join((b"." + line if line.startswith(b".") else line.rstrip()) + b"\n" for line in lines)
        + b"\nend"
    )
    return b"<%b>\n%b\n</%b>" % (wrapper, text, wrapper) if wrapper else text


def pdf(*boxes):
    """One page. Each box is a rectangle and its text."""
    import pymupdf

    with pymupdf.open() as document:
        page = document.new_page()
        for rectangle, text in boxes:
            page.insert_textbox(rectangle, text)
        return document.tobytes()


def page(body):
    return f"<html><body>{body}</body></html>".encode()


def markdown(body):
    return read_filing(page(body)).documents[0].markdown


def table(*rows):
    """A cell is its text, or its text and its colspan."""
    cell = '<td colspan="{1}">{0}</td>'.format
    lines = ("".join(cell(*each) if isinstance(each, tuple) else cell(each, 1) for each in row) for row in rows)
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def grid(text):
    lines = [line for line in text.splitlines() if line.startswith("| ")]
    return [line[2:-2].split(" | ") for line in lines]
