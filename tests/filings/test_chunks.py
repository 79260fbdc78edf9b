from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from edgar_assets.filings.chunks import MAX_SIZE, TARGET_SIZE, make_chunks
from edgar_assets.filings.records import Section, Span
from tests.filings.items.layouts import layout_of, prose, table


def section(index, start, end, item=None, **more):
    return Section(index, "item", None, item, "Business", None, "heading", {}, [Span(0, start, end)], **more)


def chunks_of(*parts, item=None):
    layout = layout_of(*parts)
    return make_chunks(0, layout, [section(0, 0, len(layout.markdown), item)])


def long_table(header="Plant | 2023 | 2022", *first_rows):
    return table(header, *first_rows, *(f"Plant number {row} | 1,{row:03} | 2,{row:03}" for row in range(300)))


def test_paragraphs_are_packed_whole_toward_the_target():
    chunks = chunks_of(*[prose("A", 4)] * 30)
    assert all(
        chunk.text.endswith("End.\n\n") and TARGET_SIZE - 300 < len(chunk.text) <= TARGET_SIZE for chunk in chunks[:-1]
    )


def test_a_small_leftover_rides_along_up_to_the_cap():
    (chunk,) = chunks_of(prose("A", 28), prose("B", 3))
    assert TARGET_SIZE < len(chunk.text) <= MAX_SIZE


def test_headings_open_a_chunk_and_give_its_path():
    parts = "# Item 1. Business", "## Pumps", prose("A"), "### Sales", prose("B"), "## Valves", prose("C")
    assert [(chunk.text[:8], chunk.heading_path) for chunk in chunks_of(*parts, item="1")] == [
        ("# Item 1", ("Item 1. Business", "Pumps")),
        ("### Sale", ("Item 1. Business", "Pumps", "Sales")),
        ("## Valve", ("Item 1. Business", "Valves")),
    ]


def test_a_heading_is_never_left_without_its_text():
    first, *_ = chunks_of("## Pumps", prose("A", 100))
    assert first.text.startswith("## Pumps\n\nA The company")


def test_a_long_paragraph_breaks_at_a_sentence_then_a_comma_then_a_space_then_anywhere():
    for unit, ending in (("One, two. ", ". "), ("one two, ", ", "), ("word ", " "), ("x", "x")):
        chunks = chunks_of((unit * 6000).strip())
        assert len(chunks) > 1
        assert all(chunk.text.endswith(ending) and len(chunk.text) <= TARGET_SIZE for chunk in chunks[:-1])


def test_every_chunk_of_a_table_has_its_caption_scale_and_header():
    chunks = chunks_of(prose("A", 25), "Output by plant was as follows:", "(In thousands)", long_table())
    top = "Output by plant was as follows:\n\n(In thousands)\n\n| Plant | 2023 | 2022 |\n| --- | --- | --- |\n"
    assert len(chunks) > 4
    assert all(chunk.text.startswith(top + "| Plant number") for chunk in chunks[1:])
    assert [chunk.prefix_length for chunk in chunks[1:4]] == [0, len(top), len(top)]


def test_a_scale_at_the_end_of_a_long_paragraph_goes_with_the_table():
    chunks = chunks_of(prose("A", 25) + " Output was as follows (in millions):", long_table())
    assert all("(in millions)" in chunk.text for chunk in chunks)


def test_a_scale_in_the_first_row_is_repeated():
    chunks = chunks_of(long_table("Plant | 2023 | 2022", "(in thousands) |  | "))
    assert all(chunk.text.count("(in thousands)") == 1 for chunk in chunks)


def test_a_chunk_has_the_page_on_which_it_starts():
    chunks = chunks_of("## One", prose("A"), "[page 1]", "[page 2]", "## Two", prose("B"))
    assert [chunk.page for chunk in chunks] == [1, 3]


def test_the_text_of_a_pointer_gets_whole_chunks_in_its_own_home():
    layout = layout_of(prose("A", 3), prose("B", 3), prose("C", 3))
    pointer = section(1, 0, 0, targets=[Span(0, layout.blocks[1].start, layout.blocks[2].start)])
    pointer.spans = []
    chunks = make_chunks(0, layout, [section(0, 0, len(layout.markdown)), pointer])
    assert [(chunk.text[0], chunk.section) for chunk in chunks] == [("A", 0), ("B", 0), ("C", 0)]


texts = st.builds(
    lambda unit, times: "w" + unit * times + "w", st.sampled_from(["x", "ab ", "a, ", "Aa. "]), st.integers(0, 1500)
)
blocks = st.one_of(
    texts,
    st.just("(in millions)"),
    st.just("[page]"),
    st.builds(lambda level, text: "#" * level + " " + text, st.integers(1, 6), texts),
    st.builds(lambda header, row, times: table(header, *[row] * times), texts, texts, st.integers(1, 4)),
    st.builds(lambda rows: table("a | b", *["1,000 | 2,000"] * rows), st.integers(1, 500)),
    st.builds(lambda rows: "```\nYear\n" + "1999    12\n" * rows + "```", st.integers(1, 500)),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(blocks, max_size=12), st.lists(st.floats(0, 1), max_size=4))
def test_chunks_stitch_back_stay_under_the_cap_and_keep_to_their_section(parts, shares):
    layout = layout_of("Cover", *parts)
    cuts = sorted({0, len(layout.markdown), *(int(share * len(layout.markdown)) for share in shares)})
    sections = [section(index, start, end) for index, (start, end) in enumerate(pairwise(cuts))]
    chunks = make_chunks(0, layout, sections)

    assert "".join(chunk.text[chunk.prefix_length :] for chunk in chunks) == layout.markdown
    for index, chunk in enumerate(chunks):
        (home,) = sections[chunk.section].spans
        assert chunk.index == index
        assert chunk.text[chunk.prefix_length :] == layout.markdown[chunk.start : chunk.end]
        assert home.start <= chunk.start < chunk.end <= home.end
        assert len(chunk.text) <= MAX_SIZE
