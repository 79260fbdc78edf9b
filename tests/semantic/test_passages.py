import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets import read_filing
from edgar_assets.errors import ConfigurationError
from edgar_assets.semantic.passages import PassageSplitter
from tests.semantic.samples import AI, FLOOD, SOUP

TABLE = """Sales by region (in millions):

|  | 2024 | 2023 |
|---|---|---|
| Americas | $167,045 | $162,560 |
| Europe | 101,328 | (94,294) |
"""
pieces = st.sampled_from(["plant ", "sales. ", "Zyxglorbification ", "a-b-c-", "é中文 ", "1,234 ", "\n\n", "\n", "## "])


@pytest.fixture
def cut(embedder):
    return lambda text, size=256, overlap=32: PassageSplitter(embedder.tokenizer, size, overlap).cut([text])[0]


@given(st.lists(pieces, max_size=300).map("".join), st.integers(32, 80), st.integers(0, 14))
def test_passages_fit_the_window_and_leave_out_no_word(embedder, text, size, overlap):
    (passages,) = PassageSplitter(embedder.tokenizer, size, overlap).cut([text])
    assert all(len(embedder.tokenizer.encode(passage.text)) <= size for passage in passages)
    for word in re.finditer("plant|sales|Zyxglorbification", text):
        assert any(each.start <= word.start() and word.end() <= each.end and word[0] in each.text for each in passages)


def test_words_parted_by_a_control_character_fit_the_window(cut, embedder):
    passages = cut("in\x85to " * 100, 32, 4)
    assert max(len(embedder.tokenizer.encode(passage.text)) for passage in passages) == 32


def test_a_long_paragraph_is_cut_after_sentences_with_overlap(cut):
    passages = cut(" ".join([AI, SOUP, FLOOD] * 4))
    assert len(passages) > 2
    assert all(passage.text.endswith(".") for passage in passages)
    assert all(after.start < before.end for before, after in zip(passages, passages[1:], strict=False))  # noqa: RUF007


def test_a_paragraph_gives_the_same_passage_whatever_surrounds_it(cut):
    assert [each.text for each in cut(f"## Business\n\n{AI}\n\n{SOUP}\n\n")] == [f"Business {AI}", SOUP]
    assert [each.text for each in cut(f"{SOUP}\n\n{FLOOD}")] == [SOUP, FLOOD]


@pytest.mark.parametrize(
    "table", [TABLE, "Sales by region (in millions):\n\n```\nAmericas....  1,200  900\n\nEurope  7  8\n```"]
)
def test_a_table_of_figures_gives_its_caption_and_labels(cut, table):
    assert [(each.kind, each.text) for each in cut(table)] == [
        ("figures", "Sales by region (in millions): Americas Europe")
    ]


def test_a_table_of_words_is_prose(cut):
    (passage,) = cut("| Site | Use |\n|---|---|\n| Boise | Wafer plant |\n| Reno | Wafer plant |\n")
    assert (passage.kind, passage.text) == ("prose", "Site Use Boise Wafer plant Reno Wafer plant")


def test_an_overlap_as_large_as_the_passage_is_refused(cut):
    with pytest.raises(ConfigurationError, match="PASSAGE_OVERLAP"):
        cut(AI, 64, 64)


def test_real_reports_fit_the_window_and_repeat_from_year_to_year(corpus, embedder):
    def passages(year):
        chunks = read_filing(corpus / f"documents/AAPL_10-K_{year}.htm.zst").documents[0].chunks
        return [
            each.text
            for cut in PassageSplitter(embedder.tokenizer, 256, 32).cut([c.text for c in chunks])
            for each in cut
        ]

    before, now = set(passages(2024)), passages(2025)
    assert max(map(len, embedder.tokenizer.encode_batch(now))) <= 256
    assert sum(text in before for text in now) >= 0.15 * len(now)
