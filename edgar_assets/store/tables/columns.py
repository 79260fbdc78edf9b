"""Columns that many tables share, so that each quantity has one name and one description."""

from edgar_assets.store.schema import Column

ACCESSION = Column("accession", "VARCHAR", "The filing's accession number; for a lone document, an id from its hash.")
CIK = Column("cik", "BIGINT", "The company's Central Index Key; NULL if a lone document does not give one.")
COMPANY_ID = Column(
    "company_id", "VARCHAR", "The CIK as text. With no CIK, the cover page's name, or else the document's own id."
)
FORM = Column("form", "VARCHAR", "The form type, such as 10-K or 8-K/A.")
FILED_AT = Column("filed_at", "TIMESTAMPTZ", "When the filing became public; NULL if that is not known.")
PERIOD_END = Column("period_end", "DATE", "The end of the period reported on.")
DOCUMENT_ID = Column("document_id", "VARCHAR", "accession|n, where n counts the filing's documents that have text.")
SECTION_IDX = Column("section_idx", "INTEGER", "The section's position in its filing, from 0.")
CHUNK_IDX = Column("chunk_idx", "INTEGER", "The chunk's position in its document, from 0.")
PART = Column("part", "VARCHAR", "The Part of the form, as a Roman numeral.")
ITEM = Column("item", "VARCHAR", "The Item's number and letter, such as 1A or 2.02; NULL outside Items.")
INPUT_ACCESSIONS = Column("input_accessions", "VARCHAR[]", "Every filing that it was computed from.")
RAW_SHA256 = Column("raw_sha256", "VARCHAR", "SHA-256 of the uncompressed bytes that the row was read from.")
