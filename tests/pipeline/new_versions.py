"""Later versions of the stages. The reader must run in this process for its output to change."""

from edgar_assets.filings import read_filing
from edgar_assets.pipeline.corpus import parse
from edgar_assets.pipeline.projects import mention_rows
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from spid import rules
from tests.semantic.samples import SOUP


def read_differently(patch):
    """A new reader that finds one more paragraph at the start, so that every offset moves."""
    extra = f"<body><p>{' '.join([SOUP] * parse.PROCESSOR_VERSION * 3)}</p>".encode()
    patch.setattr(parse, "read_filing", lambda raw, *rest, **more: read_filing(raw.replace(b"<body>", extra), *rest))


def extract_differently(patch):
    """New rules that give every mention another id."""
    with_ids = mention_rows._with_ids
    patch.setattr(mention_rows, "_with_ids", lambda found: ((id + "0", each) for id, each in with_ids(found)))


def raise_version(patch, which):
    if which.startswith("reader"):
        patch.setattr(parse, "PROCESSOR_VERSION", parse.PROCESSOR_VERSION + 1)
    if which == "reader, with other output":
        read_differently(patch)
    if which == "rules":
        patch.setattr(rules, "RULES_VERSION", rules.RULES_VERSION + 1)
        extract_differently(patch)
    if which == "passages":
        patch.setattr(EmbeddingBuilder, "version", EmbeddingBuilder.version + 1)
