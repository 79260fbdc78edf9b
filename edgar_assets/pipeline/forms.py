"""The registry of structured forms: which reader each form goes to, and which tables it fills."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from lxml import etree

from edgar_assets.errors import DeclarationError, FilingError
from edgar_assets.filings.findings import Finding
from edgar_assets.filings.records import Filing
from edgar_assets.filings.structured import form_13f, insiders, nport, small_forms
from edgar_assets.filings.structured.content import FormContent, FormRows, NoXmlError, Row, xml_documents
from edgar_assets.pipeline.builder import describe, source_digest
from edgar_assets.pipeline.corpus.identity import Identity
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import TABLES
from edgar_assets.store.tables.numbers.holdings import HOLDING_LINES, HOLDING_REPORTS
from edgar_assets.store.tables.numbers.insiders import INSIDER_LINES, INSIDER_OWNERS
from edgar_assets.store.tables.numbers.profiles import BENEFICIAL_OWNERS, EXEMPT_OFFERINGS, PROPOSED_SALES

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Form:
    types: tuple[str, ...]  # as EDGAR spells them, without "/A"; then any other kind of XML that only this form has
    read: Callable[[FormContent], FormRows]
    tables: tuple[Table, ...]
    version: int | str | None = None  # raise it when the rows change; None stands for a hash of the reader's file

    @cached_property
    def label(self) -> str:
        """Its part of a filing's version, so that a change reads only this form's filings again."""
        return f"{self.types[0]}.{source_digest(self.read) if self.version is None else self.version}"


_HOLDINGS = HOLDING_REPORTS, HOLDING_LINES

FORMS = [
    Form(("3", "4", "5", "ownershipDocument"), insiders.read_insider_form, (INSIDER_LINES, INSIDER_OWNERS), 1),
    Form(("13F-HR", "13F-NT", "13F-CTR", "informationTable"), form_13f.read_13f, _HOLDINGS, 1),
    Form(("NPORT-P", "NPORT-NP"), nport.read_nport, _HOLDINGS, 1),
    Form(("D",), small_forms.read_form_d, (EXEMPT_OFFERINGS,), 1),
    Form(("144",), small_forms.read_form_144, (PROPOSED_SALES,), 1),
    Form(("SCHEDULE 13D", "SCHEDULE 13G", "SC 13D", "SC 13G"), small_forms.read_schedule_13, (BENEFICIAL_OWNERS,), 1),
]


def form_rows(filing: Filing, identity: Identity) -> "tuple[Form | None, dict[Table, pa.Table]]":
    """The filing's form, if it has a reader, with its rows. One that should give rows and cannot gives a finding."""
    from edgar_assets.pipeline.numbers.facts import finding_rows, of_filing

    # The content comes first, so that a lone document needs no form type.
    xml, readers = xml_documents(filing), {name: form for form in FORMS for name in form.types}
    kinds = [*(each.kind for each in xml), (identity.form or "").removesuffix("/A")]
    if not filing.documents or not (form := next((readers[kind] for kind in kinds if kind in readers), None)):
        return None, {}
    own = [each for each in xml if each.kind in form.types] or [each for each in xml if not each.kind]
    content = FormContent(filing, identity.form or "", identity.filing_date, own)
    try:
        found = form.read(content)
    except NoXmlError:
        explanation = "The form is free text and not XML, so it gives no rows. Its text is in documents."
        return form, finding_rows([Finding("unsupported_form", "text", explanation)], identity)
    except (FilingError, etree.XMLSyntaxError) as error:
        explanation = f"None of its rows are shown, because its XML cannot be read: {error}"
        return form, finding_rows([Finding("unreadable_form", "XML", explanation)], identity)
    except (ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError) as error:
        raise FilingError(f"The reader of its form raised {describe(error, form.read)}") from error
    # What the form says of itself, such as who the issuer is, comes before what its header says.
    stated = {name: value for name, value in content.common.items() if value is not None}
    constants = {"holder_name": identity.company_name} | of_filing(identity) | stated
    tables = dict(_as_table(form, name, rows, constants) for name, rows in found.items() if rows)
    return form, finding_rows(content.findings, identity) | tables


def _as_table(form: Form, name: str, rows: list[Row], constants: Row) -> "tuple[Table, pa.Table]":
    """A misspelt name is refused, since it would leave a table empty or a column NULL."""
    from edgar_assets.pipeline.numbers.facts import arrow_rows

    table, given = TABLES.get(name), set[str]().union(*rows)
    if not table or table not in form.tables:
        raise DeclarationError(
            f"The reader of {form.types[0]} gave rows for {name}, which is not a registered table of it."
        )
    if unknown := given - set(table.column_names):
        raise DeclarationError(f"The reader of {form.types[0]} gave {min(unknown)}, which is not a column of {name}.")
    try:
        return table, arrow_rows(table, {column: [row.get(column) for row in rows] for column in given}, constants)
    except (TypeError, ValueError) as error:
        raise FilingError(
            f"The reader of its form gave a value that does not fit its column of {name}: {error}"
        ) from error
