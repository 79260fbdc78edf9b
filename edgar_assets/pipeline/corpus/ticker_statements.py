"""The tickers that a filing states outside its tagged cover page, as rows."""

import pyarrow as pa

from edgar_assets.filings.records import Filing
from edgar_assets.filings.structured.insiders import read_issuer
from edgar_assets.filings.tickers.insider_form import field_tickers
from edgar_assets.filings.tickers.item_5 import item_5_tickers
from edgar_assets.filings.tickers.xbrl_name import xbrl_name_tickers
from edgar_assets.pipeline.corpus.identity import Identity
from edgar_assets.store.tables.tickers import INSIDER_FORM, ITEM_5, TICKER_STATEMENTS, XBRL_NAME


def ticker_statements(filing: Filing, who: Identity) -> pa.Table:
    cik, name = who.cik, who.company_name
    if issuer := read_issuer(filing):
        # The symbol is the issuer's, also where the form was fetched or imported as its owner's.
        cik, name = issuer["cik"] or cik, issuer["issuer_name"] or name
        stated = {INSIDER_FORM: field_tickers(issuer["ticker"] or "")}
    else:
        stated = {ITEM_5: item_5_tickers(filing, cik, name), XBRL_NAME: xbrl_name_tickers(filing, cik)}
    return TICKER_STATEMENTS.from_tuples(
        (who.accession, source, index, ticker, cik, name, who.period_end, who.filed_at)
        for source, tickers in stated.items()
        for index, ticker in enumerate(tickers)
    )
