import pytest

from edgar_assets.filings import read_filing
from edgar_assets.filings.records import Party
from edgar_assets.filings.tickers.item_5 import item_5_tickers
from tests.filings.making import page, submission

ON_NYSE = "on the New York Stock Exchange under the symbol"
OWN = f"Our common stock is listed {ON_NYSE} “LARK.”"


def report(text, form="10-K"):
    heading = "Item 9. The Offer and Listing" if form == "20-F" else "Item 5. Market for Registrant’s Common Equity"
    other = f"<p><b>Item 1. Business</b></p><p>Our common stock is listed {ON_NYSE} WRONG.</p>" * (form == "10-K")
    return read_filing(
        submission((form, "a.htm", form, page(f"{other}<p><b>{heading}</b></p><p>{text}</p>")), form=form)
    )


def tickers(text, form="10-K", name="LARKSPUR MILLS INC /DE/"):
    return item_5_tickers(report(text, form), 7, name)


@pytest.mark.parametrize(
    "text",
    [
        OWN,
        "Our common stock is listed on the New York Stock Exchange, Inc. under the symbol LARK.",
        "The Company's common stock, $.01 par value, is quoted on the Bulletin Board under the symbol LARK.OB.",
        "Market Information Shares of Larkspur common stock trade on Nasdaq (ticker symbol: LARK).",
        "Larkspur Mills, Inc.’s common shares are traded on The NASDAQ Global Market (NASDAQ: LARK).",
        "Our common stock is traded on the NYSE. The ticker symbol is “LARK”.",
        "Our common units are listed on the NYSE under the symbol “LARK” and our Series A preferred units under the "
        "symbol “LARKP”.",
        "Our units, Class A shares and warrants trade under the symbols “LARKU,” “LARK” and “LARKW,” respectively.",
        f"Our 6% Notes trade {ON_NYSE} LRKN. {OWN} Warrants to buy our stock trade under the symbol LRKW.",
        f"{OWN} Before the merger, our common stock traded under the symbol “OLD”.",
        f"Our common stock began trading {ON_NYSE} OLD in 1999. {OWN}",
        f"Our common stock is listed {ON_NYSE} LARK, and was listed under the symbol OLD.",
        f"Our common stock, which was listed {ON_NYSE} OLD, now trades under the symbol LARK.",
        f"Our common stock has traded {ON_NYSE} OLD since 1999. In May 2010, we changed our symbol from OLD to LARK.",
        f"{OWN} We expect that our common stock will trade under the symbol NEW after the merger.",
        "Our shares trade on the Toronto Stock Exchange under the symbol LM and on the NYSE under the symbol LARK.",
        "Our shares trade on the TSX under the symbol LM, on the NYSE under the symbol LARK, on the ASX under the "
        "symbol LMX.",
        "Our shares trade under the symbol “LARK” on the NYSE and under the symbol “LM” on the TSX.",
        f"{OWN} The common stock of Thistle Foods, Inc., which we spun off, is listed {ON_NYSE} THSL.",
        f"{OWN} The peer group is Thistle Foods (symbol: THSL) and Nettle Corp. (NYSE: NETL).",
        f"{OWN} The graph compares our common stock with the Grain Index (symbol GRN).",
    ],
)
def test_only_the_symbol_of_the_companys_shares_today_counts(text):
    assert tickers(text) == ["LARK"]


@pytest.mark.parametrize(
    "text",
    [
        f"All of our common stock is owned by Thistle Foods, whose common stock is listed {ON_NYSE} THSL.",
        f"We are wholly owned by Larkspur Corporation. Larkspur’s common stock is listed {ON_NYSE} LARK.",
        f"Our parent’s common stock is listed {ON_NYSE} THSL.",
        f"Thistle Foods common stock is listed {ON_NYSE} THSL.",
        f"Our common stock was listed {ON_NYSE} LARK until the merger.",
        f"Our common stock has traded {ON_NYSE} LARK from May 2001 to June 2009.",
        f"We have applied to list our common stock {ON_NYSE} LARK.",
        f"Our common stock has been approved for listing {ON_NYSE} LARK.",
        "Our common stock is listed on the TSX Venture Exchange under the symbol LARK.",
        "Our common stock is listed on Nasdaq Stockholm under the symbol LARK.",
        "Our common stock is listed on the NYSE and the TSX under the symbols “LARK” and “LM”.",
        f"Our depositary shares, each for 1/40 of a share, are listed {ON_NYSE} LARK.",
        f"{OWN} Our common stock is also listed {ON_NYSE} OTHER.",
        "All of the Company's common stock is held by Larkspur Inc. (NYSE: LARK).",
        f"Our common stock is owned entirely by Thistle Foods, which is listed {ON_NYSE} THSL.",
        "In March we issued 500 shares of our common stock to Thistle Foods Corporation (NASDAQ: THSL).",
        "We intend to apply for quotation of our common stock on the OTC Bulletin Board under the symbol LARK.",
        "Our common stock is listed in Toronto under the symbol LARK.",
        "Our common stock has no trading symbol. A market may never develop.",
        "OUR COMMON STOCK HAS NO SYMBOL AND NO MARKET.",
    ],
)
def test_any_other_symbol_or_a_doubt_gives_none(text):
    assert tickers(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Our Class B and Class A common stock are listed on the NYSE under the symbols LM.B and LM.A, respectively.",
        f"Our Class B stock is listed {ON_NYSE} “LM.B”. Our Class A stock is listed {ON_NYSE} “LM/A”.",
    ],
)
def test_each_class_has_its_ticker_in_the_order_of_the_text(text):
    assert tickers(text) == ["LM-B", "LM-A"]


def test_a_foreign_company_must_name_a_us_market():
    assert tickers("Our ordinary shares trade under the symbol LM.", "20-F") == []
    assert tickers(f"Our American Depositary Shares are listed {ON_NYSE} LARK.", "20-F") == ["LARK"]


def test_in_a_combined_report_the_shares_must_be_named_as_the_companys():
    unnamed, named = report(OWN), report(f"Larkspur Mills’ common stock is listed {ON_NYSE} LARK.")
    for filing in (unnamed, named):
        filing.header.parties.append(Party(8, "LARKSPUR FLOUR CO", "filer"))
    assert item_5_tickers(unnamed, 7, "LARKSPUR MILLS INC") == []
    assert item_5_tickers(named, 7, "LARKSPUR MILLS INC") == ["LARK"]
    assert item_5_tickers(named, 8, "LARKSPUR FLOUR CO") == []
