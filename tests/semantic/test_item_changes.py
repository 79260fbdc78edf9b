from hypothesis import given
from hypothesis import strategies as st

from edgar_assets import read_filing
from edgar_assets.pipeline.semantic import item_changes
from edgar_assets.pipeline.semantic.item_changes import ItemChangeBuilder
from edgar_assets.semantic.redline import compare
from tests.semantic.samples import AI, FLOOD, HACKERS, SOUP, accession, add, submission, with_settings, withdraw

LAST_YEAR = {"accepted": "20230301120000", "period": "20221231"}
REWORDED = HACKERS.replace("weeks", "months")
texts = st.lists(st.sampled_from([AI, FLOOD, HACKERS, REWORDED, SOUP, "None."]), max_size=8)


@given(texts, texts)
def test_every_paragraph_is_counted_once(now, before):
    redline = compare("\n\n".join(now), "\n\n".join(before))
    assert redline.kept + sum(each.text is not None for each in redline.changes) == len(now)
    words = sum(len((each.prior_text or "").split()) for each in redline.changes)
    assert words <= len(" ".join(before).split())
    assert 0 <= redline.change <= 1
    assert (redline.change == 0) == (sorted(now) == sorted(before))


def test_figures_and_typography_are_no_change():
    table = "\n\n| Sales | 2024 |\n|---|---|\n| Soup | {} |"
    assert compare("We’re open." + table.format(1), "WE'RE OPEN" + table.format(2)).change == 0


def test_splitting_or_joining_paragraphs_adds_nothing():
    split = compare(FLOOD.replace(". ", ".\n\n"), FLOOD)
    assert (split.changes, split.kept, split.change) == ([], 2, 0)
    assert compare(f"{FLOOD} {SOUP}", f"{FLOOD}\n\n{SOUP}").changes == []


def test_the_new_and_dropped_sentences_of_a_reworded_paragraph_are_given():
    new, dropped = "Drones now watch the U.S. border.", "Nobody has ever counted them."
    (change,) = compare(f"{new} {REWORDED}", f"{HACKERS} {dropped}").changes
    assert (change.change, change.added_text, change.removed_text) == ("reworded", new, dropped)


def test_a_sentence_with_new_figures_is_reworded():
    sentence = "Sales rose {}% to ${} million in {}."
    (change,) = compare(sentence.format(5, "1,200.5", 2024), sentence.format(7, 990, 2023)).changes
    assert (change.change, change.added_text) == ("reworded", None)


def test_items_are_compared_with_the_year_before(store):
    add(store, submission(1, 1, {"1": [AI], "1A": [HACKERS, FLOOD]}, **LAST_YEAR))
    add(store, submission(1, 2, {"1": [AI], "1A": [SOUP, REWORDED]}))
    add(store, submission(2, 1, {"1": [SOUP]}))
    add(store, submission(1, 3, {"1": [SOUP]}, form="10-K/A"))
    assert ItemChangeBuilder.run(store).counts["items"] == 2
    items = store.query("select item, prior_accession, change > 0 from item_changes order by item")
    assert items.rows() == [("1", accession(1, 1), False), ("1A", accession(1, 1), True)]
    assert store.query("select change, text, prior_text from paragraph_changes order by change_idx").rows() == [
        ("added", SOUP, None),
        ("reworded", REWORDED, HACKERS),
        ("removed", None, FLOOD),
    ]
    assert store.query("from item_changes", as_of="2024-02-29").is_empty()


def test_a_pointer_is_compared_only_if_the_filing_holds_its_text(store, monkeypatch):
    def read_as_pointers(*arguments):
        filing = read_filing(*arguments)
        items = {section.item: section for section in filing.sections}
        for number in ("1", "1A", "7"):
            items[number].is_pointer = True
        items["1A"].targets += items["2"].spans
        items["7"].spans += items["2"].spans  # as with statements that stand after the signatures
        return filing

    monkeypatch.setattr("tests.semantic.samples.read_filing", read_as_pointers)
    items = {"1": [AI], "1A": [HACKERS], "2": [FLOOD], "7": [SOUP]}
    add(store, submission(1, 1, items, **LAST_YEAR))
    add(store, submission(1, 2, items))
    ItemChangeBuilder.run(store)
    assert store.query("select item from item_changes order by item")["item"].to_list() == ["1A", "2", "7"]


def test_a_pointer_that_is_followed_in_one_year_only_is_no_change(store, monkeypatch):
    def read_as_pointer(*arguments):
        filing = read_filing(*arguments)
        items = {section.item: section for section in filing.sections}
        items["1A"].is_pointer = True
        items["1A"].targets += items["7"].spans
        return filing

    items = {"1A": [HACKERS], "7": [FLOOD, SOUP]}
    add(store, submission(1, 1, items, **LAST_YEAR))
    monkeypatch.setattr("tests.semantic.samples.read_filing", read_as_pointer)
    add(store, submission(1, 2, items))
    ItemChangeBuilder.run(store)
    assert store.query("select change from item_changes")["change"].to_list() == [0, 0]


def test_only_a_change_to_a_report_is_compared_again(store):
    add(store, submission(1, 2, {"1": [AI]}))
    assert ItemChangeBuilder.run(store).counts["items"] == 0
    add(store, submission(1, 1, {"1": [AI]}, **LAST_YEAR))
    assert ItemChangeBuilder.run(store).counts["items"] == 1
    add(store, submission(1, 3, {"8.01": [SOUP]}, form="8-K"))
    assert ItemChangeBuilder.run(store).counts["items"] == 0
    assert store.query("select change from item_changes").item() == 0
    add(store, submission(1, 1, {"1": [FLOOD]}, **LAST_YEAR))
    ItemChangeBuilder.run(store)
    assert store.query("select change from item_changes").item() > 0.9
    withdraw(store, 1, 1)
    ItemChangeBuilder.run(store)
    assert store.query("from item_changes").is_empty()


def test_workers_give_the_same_rows_as_one_process(store, monkeypatch):
    for cik in (1, 2):
        add(store, submission(cik, 1, {"1": [SOUP], "1A": [HACKERS, AI]}, **LAST_YEAR))
        add(store, submission(cik, 2, {"1": [SOUP], "1A": [REWORDED, FLOOD][:cik]}))
    assert ItemChangeBuilder.run(store).counts["items"] == 4
    alone = store.query("from paragraph_changes order by all")
    monkeypatch.setattr(item_changes, "FEWEST_FOR_WORKERS", 1)
    monkeypatch.setattr(ItemChangeBuilder, "version", "next")
    monkeypatch.setattr(item_changes, "compare", None)  # which only the workers still have
    with with_settings(store, workers=2) as shared:
        assert ItemChangeBuilder.run(shared).counts["items"] == 4
    assert len(alone) == 5
    assert store.query("from paragraph_changes order by all").equals(alone)
