"""Form N-PORT: one fund's portfolio at one date."""

from decimal import Decimal

from edgar_assets.filings.findings import Finding
from edgar_assets.filings.structured.content import FormContent, FormRows, Row
from edgar_assets.filings.structured.fields import Fields, stream
from edgar_assets.filings.xml.parsing import local_name

_QUANTITY_TYPES = {"NS": "shares", "PA": "principal", "NC": "contracts"}


def read_nport(content: FormContent) -> FormRows:
    net_assets, lines = None, list[Row]()
    for element in stream(content.body, "submissionType", "genInfo", "netAssets", "invstOrSec"):
        name = local_name(element.tag)
        if name == "invstOrSec":
            # What a derivative refers to has a name, CUSIP and balance of its own.
            for reference in list(element.iter("{*}descRefInstrmnt", "{*}dbtSecRefInstruments")):
                reference.clear()
            lines.append(_position(Fields(element, content.findings)) | {"row_idx": len(lines)})
            continue
        fields = Fields(element, content.findings)
        if name == "submissionType":
            content.common["form"] = fields.text(name)
        elif name == "netAssets":
            net_assets = fields.number(name)
        else:
            content.common |= {
                "cik": fields.count("regCik"),
                "holder_name": fields.text("seriesName", "regName"),
                "series_id": fields.text("seriesId"),
                "period_end": fields.date("repPdDate"),
            }
    content.common["value_multiplier"] = 1
    report = {
        "report_type": "N-PORT",
        "amendment_type": "restatement" if (content.common.get("form") or "").endswith("/A") else None,
        "multiplier_source": "form",
        "positions": len(lines),
        "value_usd": sum((line["value_usd"] or 0 for line in lines), Decimal(0)),
        "net_assets_usd": net_assets,
    }
    if net_assets and not lines:
        explanation = "The fund reports net assets but lists no holdings."
        content.findings.append(Finding("holdings_missing", "portfolio", explanation, net_assets))
    return {"holding_reports": [report], "holding_lines": lines}


def _position(line: Fields) -> Row:
    quantity, value, payoff = line.number("balance"), line.number("valUSD"), line.text("payoffProfile")
    quantity_type = _QUANTITY_TYPES.get(line.text("units") or "", "other")
    is_derivative = any(name.endswith("@derivCat") for name in line.texts)
    shares = quantity if quantity_type == "shares" and not is_derivative else None
    return {
        "issuer_name": line.text("name"),
        "security_title": line.text("title"),
        "cusip": line.cusip("cusip"),
        "isin": line.text("isin@value"),
        "ticker": line.text("ticker@value"),
        "issuer_lei": line.text("lei"),
        "value_usd": value,
        "value_as_filed": value,
        "shares": -abs(shares) if shares and payoff == "Short" else shares,
        "quantity": quantity,
        "quantity_type": quantity_type,
        "put_call": (line.text("putOrCall") or "").lower() or None,
        "percent_of_net_assets": line.real("pctVal"),
        "payoff": payoff,
        "asset_category": line.text("assetCat", "assetConditional@assetCat"),
        "issuer_category": line.text("issuerCat", "issuerConditional@issuerCat"),
        "country": line.text("invCountry"),
        "currency": line.text("currencyConditional@curCd", "curCd"),
        "matures_on": line.date("maturityDt"),
        "coupon_percent": line.real("annualizedRt"),
    }
