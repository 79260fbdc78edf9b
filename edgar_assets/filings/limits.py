"""The reader's limits. Each is well above the largest real filing, and passing one raises `LimitError`."""

MAX_FILING_BYTES = 2 * 1024**3  # after decompression
MAX_HEADER_BYTES = 16 * 1024**2
MAX_ELEMENT_DEPTH = 100_000  # old filings leave thousands of <font> tags open
MAX_TABLE_DEPTH = 100
MAX_FACT_DEPTH = 100
MAX_TABLE_CELLS = 5_000_000  # that hold text, in one table
MAX_PDF_PAGES = 20_000

# Browsers clamp spans to the same values.
MAX_COLSPAN = 1000
MAX_ROWSPAN = 65_534
