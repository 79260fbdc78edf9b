from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from edgar_assets.clock import EASTERN
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.queries.documents import document_contents
from edgar_assets.semantic.bm25 import idf
from edgar_assets.semantic.filters import to_micros
from edgar_assets.semantic.index import using_index
from edgar_assets.semantic.notes import missing_word_notes
from edgar_assets.semantic.query import Query
from edgar_assets.semantic.search import search
from tests.semantic.samples import AI, FLOOD, HACKERS, SOUP, accession, add, html, submission

MODES = ["keyword", "vector", "hybrid"]
EVERYTHING = "we our criminals net"
days = st.dates(date(1980, 1, 1), date(2100, 1, 1)) | st.dates(date(2023, 2, 27), date(2024, 6, 16))
instants = st.datetimes(datetime(2024, 6, 14), datetime(2024, 6, 16), timezones=st.just(UTC))  # noqa: DTZ001
awkward = st.text() | st.lists(st.sampled_from([*"\"'()*:\\%-+~^{}[]\0\ud800 ", " OR ", "NOT ", "sales"])).map("".join)


def filings(hits):
    return sorted({(hit.cik, int(hit.accession[-6:])) for hit in hits})


def test_a_hit_carries_its_citation(library):
    (hit,) = search("floods", mode="keyword", store=library)
    assert (hit.accession, hit.company_name, hit.form, hit.item, hit.page) == (
        accession(1, 2), "Alder Chips Inc", "10-K", "1A", 1,
    )  # fmt: skip
    assert hit.heading_path == ("Item 1A. Risk Factors",)
    assert hit.source_document_url == "https://www.sec.gov/Archives/edgar/data/1/000000000124000002/d1.htm"
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["flood"]
    assert hit.snippet in document_contents(hit.document_id, store=library).markdown[hit.char_start : hit.char_end]


def test_meaning_finds_what_shares_no_word(library):
    assert search("hackers extortion", mode="keyword", store=library) == []
    for mode in ("vector", "hybrid"):
        assert "Criminals may break" in search("hackers extortion", mode=mode, store=library)[0].snippet


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_a_phrase_must_match_word_for_word(library, mode):
    assert filings(search("“NET SALES” land", mode=mode, store=library)) == [(2, 2)]
    assert filings(search('"sale of land"', mode=mode, store=library)) == [(2, 1)]
    assert search('"sales net"', mode=mode, store=library) == []


@pytest.mark.parametrize("text", ["383,285", "cafe", "CAFÉ", "R&D", '"cafe opened"', "ＣＡＦＥ", "ca\xadfe"])
def test_figures_and_accents_are_found(library, text):
    hit = search(text, mode="keyword", store=library)[0]
    assert hit.document_type == "EX-99.1"
    assert hit.highlights


@pytest.mark.parametrize("mode", ["keyword", "vector"])
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"companies": 1}, [(1, 1), (1, 2)]),
        ({"companies": ["CIK0000000003", "birch foods"]}, [(2, 1), (2, 2), (3, 1)]),
        ({"forms": "8k"}, [(2, 2)]),
        ({"forms": "10-Q, 8-K"}, [(2, 2)]),
        ({"forms": "Form 8-K", "items": "08.01"}, [(2, 2)]),
        ({"forms": "10-K' or '1'='1"}, []),
        ({"items": "Item 2."}, [(3, 1)]),
        ({"items": "risk_factors", "companies": [2, 3]}, [(2, 1)]),
        ({"items": "Part I, Item 2"}, [(3, 1)]),
        ({"items": "II-2"}, []),
        ({"exhibits": "99"}, [(2, 2)]),
        ({"exhibits": "ex-99.2"}, []),
        ({"from_date": "2024-06-14", "to_date": "2024-06-14"}, [(2, 2)]),  # it is the 15th in UTC
        ({"from_date": "2024-06-15"}, []),
        ({"as_of": "2023-03-01T12:00"}, [(1, 1)]),
        ({"as_of": "2023-03-01T11:59:59"}, []),
    ],
)
def test_filters(library, mode, filters, expected):
    assert (
        filings(
            search(
                EVERYTHING + " dumplings turbines wind wafers design",
                mode=mode,
                limit=50,
                group=False,
                store=library,
                **filters,
            )
        )
        == expected
    )


@given(st.none() | days, st.none() | days, st.none() | instants)
def test_dates_keep_exactly_the_filings_within_them(library, first, last, as_of):
    assume(not (first and last and first > last))
    expected = {
        key
        for key, at in library.query("select accession, filed_at from filings").rows()
        if (first or date.min) <= at.astimezone(EASTERN).date() <= (last or date.max) and at <= (as_of or at)
    }
    filters = {"from_date": first, "to_date": last, "as_of": as_of}
    assert {
        hit.accession for hit in search("item", mode="keyword", limit=50, group=False, store=library, **filters)
    } == expected


@pytest.mark.parametrize("mode", MODES)
def test_filters_come_before_ranking(store, mode):
    for serial in range(3):
        add(store, submission(1, serial, {"1": [f"<h2>Flood {n}</h2><p>{serial} {n} {FLOOD}</p>" for n in range(16)]}))
    add(store, submission(2, 1, {"1": [f"{SOUP} A flood at the factory would spoil them."]}))
    if mode != "keyword":
        EmbeddingBuilder.run(store)
    assert filings(search("factory flood", mode=mode, limit=1, companies=2, store=store)) == [(2, 1)]


@pytest.mark.parametrize("mode", MODES)
def test_a_repeated_paragraph_is_one_hit(library, mode):
    hit = search("ransom cyberattack", mode=mode, store=library)[0]
    assert {hit.accession, *(repeat.accession for repeat in hit.repeats)} == {accession(1, 1), accession(1, 2)}
    assert filings(search("ransom cyberattack", mode=mode, group=False, limit=2, store=library)) == [(1, 1), (1, 2)]


def test_a_paragraph_that_differs_in_one_word_or_sign_is_a_hit_of_its_own(store):
    paragraph = f"{FLOOD} It would change income by 5.2 million."
    edits = [("Our", "OUR"), (", and", "; and"), ("would stop", "did stop"), ("ten", "two"), ("5.2", "(5.2)")]
    for serial, edit in enumerate(edits):
        add(store, submission(1, serial, {"1A": [paragraph.replace(*edit)]}))
    add(store, submission(1, 5, {"1A": [f"{paragraph} It did so in March."]}))
    groups = [[hit, *hit.repeats] for hit in search("river", store=store)]
    serials = sorted(sorted(int(each.accession[-6:]) for each in group) for group in groups)
    assert serials == [[0, 1], [2], [3], [4], [5]]


@pytest.mark.parametrize(
    ("typed", "right", "wrong"),
    [
        ("5 million", "$5 million", "$2.5 million"),
        ("$1.2", "$1.2 billion", "1-2 years"),
        ("1.2", "1.2.", "1.2.3"),
        ("paid 300", "paid $300.", "paid 300,000"),
        ("C++", "C++ and Rust", "clause (c)"),
        ("BBB+", "BBB+", "BBB-"),
        ("10-K", "10‑K", "110-K"),
    ],
)
def test_a_phrase_keeps_figures_and_signs_whole(store, typed, right, wrong):
    add(store, submission(1, 1, {"1": [f"{SOUP} Here is {right} again."]}))
    add(store, submission(2, 1, {"1": [f"Here is {wrong} again."]}))
    assert [hit.cik for hit in search(f'"{typed}"', store=store)] == [1]


def test_a_word_with_a_sign_comes_before_the_word_alone(store):
    add(store, submission(1, 1, {"1": [f"{SOUP} Our ovens run on C++."]}))
    add(store, submission(2, 1, {"1": ["See clause (c)."]}))
    assert [hit.cik for hit in search("C++", store=store)] == [1, 2]


def test_words_that_stand_together_come_first_and_the_snippet_is_whole_sentences(store):
    together = "Our chips are subject to U.S. export controls set by the U.S. Department of Commerce."
    add(store, submission(1, 1, {"1A": [f"{AI} {together}"]}))
    add(store, submission(2, 1, {"1A": [f"We control our costs. {SOUP} We export some."]}))
    first, second = search("exporting control", store=store)
    assert (first.snippet, second.cik) == (together, 2)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("company", "companies"),
        ("use", "using"),
        ("capable", "capability"),
        ("Orsted", "Ørsted"),
        ("Straße", "Straße"),
        ("tying", "Tying"),
        ("Газпром", "ГАЗПРОМ"),
        ("İstanbul", "İSTANBUL"),
        ("z" * 300, "Z" * 300),
    ],
)
def test_a_word_finds_its_other_forms(store, typed, written):
    add(store, submission(1, 1, {"1": [f"Here is the word {written} again."]}))
    (hit,) = search(typed, store=store)
    assert [hit.snippet[start:end] for start, end in hit.highlights] == [written]


@pytest.mark.parametrize("mode", MODES)
def test_a_later_filing_changes_no_earlier_hit_or_score(store, mode):
    earlier = {"accepted": "20230301120000"}
    add(store, submission(1, 1, {"1": [FLOOD], "2": ["We own a factory."]}, **earlier))
    add(store, submission(2, 1, {"1": [HACKERS], "2": [SOUP]}, **earlier))
    EmbeddingBuilder.run(store)
    before = search("factory flood ransom pontoons", mode=mode, as_of="2023-12-31", store=store)
    add(store, submission(3, 1, {"1": [f"<h2>Note {n}</h2><p>{n} {FLOOD} {FLOOD} Pontoons.</p>" for n in range(30)]}))
    EmbeddingBuilder.run(store)
    assert len(before) > 1
    assert search("factory flood ransom pontoons", mode=mode, as_of="2023-12-31", store=store) == before


@pytest.mark.parametrize("as_of", ["1960-01-01", "2023-03-01T11:59:59", "2023-03-01T12:00", "2024-03-01", "9000-01-01"])
def test_a_word_is_weighed_by_the_chunks_known_then(library, as_of):
    texts = library.query("select text from filing_chunks", as_of=as_of)["text"]
    with using_index(library) as index:
        weights = index.chunks.current(library, library.ledger.seq()).weights(Query.parse("ransom"), to_micros(as_of))
    assert weights == {"ransom": idf(len(texts), sum("ransom" in text for text in texts))}


def test_notes_name_absent_words(store):
    add(store, html(f"We control our costs. {SOUP}").encode(), "lone", Hints(cik=2, form="10-K"))
    hits = search("Export controls", store=store)
    assert missing_word_notes("Export controls", hits) == ["None of these hits has “Export”."]


def test_boilerplate_does_not_crowd_out_the_rest(store):
    add(store, submission(1, 1, {"1": [f"<h2>Part {n} notice</h2><p>{HACKERS}</p>" for n in range(90)]}))
    add(store, submission(2, 1, {"1": [f"{AI} {SOUP} We paid no ransom."]}))
    first, second = search("ransom", store=store)
    assert (len(first.repeats), second.cik) == (89, 2)


def test_tables_that_differ_only_in_figures_are_not_grouped(store):
    caption = "The table below shows the sales of each product line for the year, by the region of the buyer."
    for serial in (1, 2):
        rows = "".join(f"<tr><td>Sales of product line {n}</td><td>{serial}{n}0</td></tr>" for n in range(12))
        add(store, submission(1, serial, {"7": [caption, f"<table><tr><td></td><td>Total</td></tr>{rows}</table>"]}))
    EmbeddingBuilder.run(store)
    assert filings(search("sales by product line", store=store)) == [(1, 1), (1, 2)]


@pytest.mark.parametrize("mode", MODES)
def test_punctuation_alone_finds_nothing(library, mode):
    assert search("!!!", mode=mode, store=library) == []


def test_a_phrase_longer_than_a_snippet_is_still_what_it_shows(library):
    (hit,) = search(f'"{HACKERS}"', mode="keyword", to_date="2024-12-31", from_date="2024-01-01", store=library)
    assert hit.snippet.startswith("Criminals may break")


@given(awkward, st.sampled_from(MODES))
def test_no_query_is_syntax(library, text, mode):
    if not any(char.isprintable() and not char.isspace() for char in text):
        with pytest.raises(InputError, match="empty"):
            search(text, mode=mode, store=library)
    else:
        for hit in search(text, mode=mode, store=library):
            assert hit.snippet in hit.text
            assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"mode": "fuzzy"}, InputError, "not a mode"),
        ({"limit": 0}, InputError, "limit"),
        ({"items": "1A; drop"}, InputError, "not an Item"),
        ({"items": "risk"}, InputError, "not an Item.*risk_factors"),
        ({"items": "Part I"}, InputError, "not an Item"),
        ({"as_of": ""}, InputError, "not a date"),
        ({"from_date": "soon"}, InputError, "not a date"),
        ({"from_date": "2024-02-01", "to_date": "2024-01-01"}, InputError, "is after"),
        ({"companies": "Birch"}, InputError, "several companies: Birch Foods Corp"),
        ({"companies": "Adler Chips Inc"}, NotFoundError, "Did you mean Alder Chips Inc"),
        ({"text": "word " * 1000}, InputError, "limit is 4,000"),
    ],
)
def test_bad_options_are_explained(library, options, error, message):
    with pytest.raises(error, match=message):
        search(**{"text": "soup"} | options, store=library)


def test_without_vectors_hybrid_is_keyword_and_vector_says_why_not(store):
    add(store, submission(1, 1, {"1": [AI]}))
    assert filings(search("accelerators", store=store)) == [(1, 1)]
    with pytest.raises(InputError, match="no vectors"):
        search("accelerators", mode="vector", store=store)


def test_a_filing_that_awaits_its_vectors_can_still_come_first(store):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    EmbeddingBuilder.run(store)
    add(store, submission(2, 1, {"8.01": ["A flood closed the Zorbleton factory."]}, form="8-K"))
    assert search("Zorbleton factory flood", store=store)[0].cik == 2


def test_threads_and_the_default_store_get_the_same_hits(library, monkeypatch):
    import edgar_assets

    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(library.home))
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: search("frozen food", store=library), range(8)))
    assert results[0]
    assert results == [edgar_assets.search("frozen food")] * 8
