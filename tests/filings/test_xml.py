import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from edgar_assets.errors import ConfigurationError, FilingError, LimitError, TruncatedFilingError
from edgar_assets.filings import read_filing
from tests.filings.making import grid, submission

FORM = b"""<?xml version="1.0"?>
<ownershipDocument><schemaVersion>X0306</schemaVersion><documentType>4</documentType>
<periodOfReport>2024-03-01</periodOfReport>
<issuer><issuerCik>0000000007</issuerCik><issuerName>Larkspur &amp; Sons</issuerName></issuer>
<trade><shares><value>100</value></shares><price><value>9.50</value><footnoteId id="F1"/></price></trade>
<trade><shares><value>200</value></shares></trade>
</ownershipDocument>"""


def sheet(folder, name, words, top=""):
    (folder / name).write_text(
        f'<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{top}'
        f'<xsl:template match="/"><html><p>{words}</p><p><xsl:value-of select="."/></p></html></xsl:template>'
        "</xsl:stylesheet>"
    )


def first_line(folder, data=FORM):
    return read_filing(data, stylesheets=folder).documents[0].markdown.splitlines()[0]


def test_a_form_with_no_stylesheet_is_still_readable():
    filing = read_filing(FORM)
    header, text = filing.header, filing.documents[0].markdown
    assert (header.form, header.period_end, header.company.cik) == ("4", date(2024, 3, 1), 7)
    assert "- Issuer name: Larkspur & Sons" in text
    assert grid(text) == [["Shares", "Price", "Price footnote id"], ["100", "9.50", "F1"], ["200", "", ""]]


def test_the_stylesheet_of_the_version_then_the_nearest_then_none(tmp_path):
    sheet(tmp_path, "3_X0306.xsl", "other form")
    assert first_line(tmp_path) == "# Ownership document"
    sheet(tmp_path, "4_X0508.xsl", "far")
    sheet(tmp_path, "4_X0305.xsl", "near")
    assert first_line(tmp_path) == "near"
    sheet(tmp_path, "4_X0306.xsl", "exact")
    assert first_line(tmp_path) == "exact"
    with pytest.raises(ConfigurationError, match="does not exist"):
        first_line(tmp_path / "missing")


def test_large_xml_is_streamed_with_every_record(tmp_path):
    sheet(tmp_path, "4_X0306.xsl", "styled")
    records = b"".join(b"<lot><name>Lot %d</name><amount>%d</amount></lot>" % (n, n) for n in range(20_000))
    text = read_filing(FORM.replace(b"<issuer>", records + b"<issuer>"), stylesheets=tmp_path).documents[0].markdown
    assert "styled" not in text
    assert [row for row in grid(text) if row[0].startswith("Lot")] == [[f"Lot {n}", str(n)] for n in range(20_000)]


def test_xml_and_xslt_reach_neither_files_nor_the_network(tmp_path):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    secret = tmp_path / "secret.xml"
    secret.write_text("<a>SECRET</a>")
    sheet(tmp_path, "other.xsl", "", '<xsl:template name="t">SECRET</xsl:template>')
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a"
        attempts = [(f"<xsl:value-of select=\"document('{place}')\"/>", "") for place in (secret.as_uri(), url)]
        attempts += [
            ('<xsl:call-template name="t"/>', f'<xsl:import href="{place}"/>')
            for place in (tmp_path / "other.xsl", url)
        ]
        for number, (words, top) in enumerate(attempts):
            (folder := tmp_path / str(number)).mkdir()
            sheet(folder, "4_X0306.xsl", words, top)
            assert first_line(folder) == "# Ownership document"
        assert (
            first_line(None, FORM.replace(b"?>", f'?><!DOCTYPE a SYSTEM "{url}">'.encode())) == "# Ownership document"
        )
        with pytest.raises(FilingError, match="entities"):
            read_filing(
                f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a>&e;</a>'.encode()
            )
        server.shutdown()
    assert requests == []


def test_cut_off_and_deep_xml_are_refused():
    for length in (100, len(FORM) - 21, len(FORM) - 3):
        with pytest.raises(TruncatedFilingError):
            read_filing(FORM[:length])
    with pytest.raises(LimitError, match="nesting"):
        read_filing(b'<?xml version="1.0"?>' + b"<a>" * 300 + b"</a>" * 300)


def test_the_secs_13f_stylesheets(corpus):
    cover, holdings = read_filing(
        corpus / "submissions/0001894188-23-000007.txt", stylesheets=corpus / "stylesheets"
    ).documents
    assert "☒ 13F HOLDINGS REPORT" in cover.markdown
    assert "☐ 13F NOTICE" in cover.markdown
    assert "to the nearest dollar" in holdings.markdown
    assert len(grid(holdings.markdown)) == 15


def test_a_13f_in_thousands_is_never_headed_as_dollars(tmp_path):
    sheet(tmp_path, "INFO-TABLE_X02.xsl", "to the nearest dollar")
    holdings = ("INFORMATION TABLE", "a.xml", "", '<informationTable xmlns="t"><value>1200</value></informationTable>')
    assert first_line(tmp_path, submission(holdings, filed="20230214")) == "to the nearest dollar"
    assert first_line(tmp_path, submission(holdings, filed="20221114")) == "# Information table"


def test_real_forms_name_their_form_and_company(corpus):
    headers = [read_filing(path).header for path in corpus.glob("xml/*.xml*")]
    assert len(headers) > 20
    assert all(header.form == "INFORMATION TABLE" or (header.form and header.company.cik) for header in headers)
