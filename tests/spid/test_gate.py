import pytest
from hypothesis import given
from hypothesis import strategies as st

from spid.errors import DefinitionError
from spid.gate import MAX_WINDOW_CHARACTERS, Gate, is_eligible
from spid.records import Passage
from spid.taxonomy import BUILT_IN, load_taxonomy

PROJECT = "We are building a new plant in Reno, Nevada."
FILLER = "Demand for our goods varies with the weather and with the habits of the people who use them. "


@pytest.mark.parametrize(
    ("form", "kind", "part", "item", "document", "expected"),
    [
        ("10-K", "item", "II", "7", "10-K", True),
        ("10-K/A", "item", "I", "1A", "10-K/A", True),
        ("10-K", "item", "II", "8", "10-K", False),
        ("10-Q", "item", "I", "2", "10-Q", True),
        ("10-Q", "item", "II", "2", "10-Q", False),
        ("8-K", "item", None, "8.01", "8-K", True),
        ("8-K", "exhibit", None, None, "EX-99.1", True),
        ("8-K", "exhibit", None, None, "EX-10.1", False),
        ("10-K", "full_document", None, None, "10-K", True),
        ("10-K", "cover", None, None, "10-K", False),
        ("4", "full_document", None, None, "4", False),
    ],
)
def test_eligible_sections(form, kind, part, item, document, expected):
    assert is_eligible(form, kind, part, item, document, 5000) == expected


def test_a_window_is_the_sentences_about_a_project_with_their_offset_and_heading(taxonomy):
    about = f"{PROJECT} The plant is expected to cost $40 million."
    text = f"## Growth\n\n{FILLER * 4}{about} {FILLER * 3}\n\n{FILLER}"
    [window] = Gate(taxonomy).windows([Passage("d", 100, text)])
    assert (window.text, window.heading, window.start) == (about, "Growth", 100 + text.index(PROJECT))


@pytest.mark.parametrize(
    "text",
    [
        "We made a final investment decision on Larkhill in July.",
        "Train 6 at Ulmsby Pass reached substantial completion.",
        "We are redeveloping the former cinema at Korvath.",
        "We went live on Workday in January.",
        "The FDA accepted our application for korvatinib.",
    ],
)
def test_a_milestone_passes_with_no_noun_for_a_site(taxonomy, text):
    assert [window.text for window in Gate(taxonomy).windows([Passage("d", 0, text)])] == [text]


@given(
    st.lists(st.sampled_from([PROJECT + " ", FILLER, "\n\n", "\n- ", "\n# Title\n", "| a | b |\n", "İé ", "x" * 900]))
)
def test_windows_are_bounded_pieces_of_the_text_in_order(taxonomy, parts):
    text, end = "".join(parts), 0
    for window in Gate(taxonomy).windows([Passage("d", 0, text)]):
        assert end <= window.start < window.end <= window.start + MAX_WINDOW_CHARACTERS
        assert text[window.start : window.end] == window.text
        end = window.end


def test_a_type_added_to_the_taxonomy_is_gated_and_extracted(read, tmp_path):
    text = "We are building the Skerry spaceport near Reno, Nevada."
    path = tmp_path / "taxonomy.toml"
    path.write_text(BUILT_IN.read_text() + '[types.launch_site]\ndescription = "for rockets"\nassets = ["spaceport"]\n')
    assert [mention.claim.project_type for mention in read(text)] == ["new_facility"]
    assert [each.claim.project_type for each in read(text, load_taxonomy(path))] == ["launch_site"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("[statuses]", "[statuses", "not TOML"), ("\ndelayed =", "\nlate =", "exactly"), ("s.closure", "s.Shut", "Shut")],
)
def test_a_bad_taxonomy_is_explained(tmp_path, old, new, message):
    (tmp_path / "t.toml").write_text(BUILT_IN.read_text().replace(old, new))
    with pytest.raises(DefinitionError, match=message):
        load_taxonomy(tmp_path / "t.toml")
