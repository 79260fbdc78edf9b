import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from edgar_assets.errors import LimitError
from edgar_assets.filings import read_filing
from edgar_assets.filings.html.converter import HtmlConverter
from edgar_assets.filings.html.tokenizer import Tokenizer
from edgar_assets.filings.markdown import write_markdown
from edgar_assets.filings.xbrl.inline import InlineFacts
from tests.filings.making import markdown, page, table

BREAK = '<hr style="page-break-after:always">'
FILLER = "The mill ground more wheat than in any earlier year, and sold all of it. " * 4


def layout(body):
    return write_markdown(HtmlConverter(InlineFacts()).read(Tokenizer(body)))[0]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p><span>Re</span><font>ve</font></p><div>n<div style="display:inline">u</div>e</div>', "Reve\n\nnue"),
        ("<p>one<br>two<span> </span>three&#160;&nbsp;four\nfive</p>", "one two three four five"),
        ("<p>one<br><br>two</p>", "one\n\ntwo"),
        ('<p>$<ix:nonFraction name="a:B">95.2</ix:nonFraction> billion.</p>', "$95.2 billion."),
        ('<p>a<span style="display: none">hidden <b>too</b></span>b</p>', "ab"),
        ("<title>x</title><style>p>b{}</style><script>if(a<b)c()</script><!-- <p>old</p> --><p>kept</p>", "kept"),
        ('<p title="a>b">x < 5 and <img alt="c<d">y &gt; 3</p>', "x < 5 and y > 3"),
        ("<p>in 2024<sup>1</sup>, the 4<sup>th</sup> soft&shy;ware</p>", "in 2024 1, the 4th software"),
        ('<p>Yes <font face="Wingdings">&#253;</font> No <input type="checkbox"></p>', "Yes ☒ No ☐"),
        ('<div style="font-weight:700"/><a name="top"/><p>plain</p>', "plain"),
        ("<P><B>Bold<P></B>not bold</P>", "# Bold\n\nnot bold"),
        (
            "<ul><li>wheat<li>rye</ul><ol start=3><li>mill</li><li>bake</li></ol>",
            "- wheat\n\n- rye\n\n3. mill\n\n4. bake",
        ),
        ('<div>&#8226;<span style="padding-left:9pt">oats</span></div><div>•</div><div>rye</div>', "- oats\n\n- rye"),
        ("<pre>Wheat      1,200\nRye          300</pre>", "```\nWheat      1,200\nRye          300\n```"),
        (
            "".join(f'<div style="position:absolute;top:{top}px">{text}</div>' for top, text in ["1a", "1b", "2c"]),
            "a b\n\nc",
        ),
        ('<p>Yes <font face="Wingdings 2">R</font> No <font face="Wingdings 2">&#163;</font></p>', "Yes ☑ No ☐"),
        ('<p><span style="display:inline-block;width:50pt">Item 1A</span>Risk Factors</p>', "Item 1A Risk Factors"),
        ('<p><b>B.</b><font style="width:26pt;display:inline-block">&#160;</font><b>Cash</b></p>', "# B. Cash"),
        ('<p>1,200<span style="visibility:hidden">)</span>tons</p>', "1,200 tons"),
        ('<p>1,2<span style="vertical-align:top;font-size:10pt">34</span></p>', "1,234"),
        ('<p style="font-weight:bold">Title<div>Plain text</div>', "# Title\n\nPlain text"),
        ("<pre>The mill<br>ground <small>wheat</small>.<!-- draft --></pre>", "The mill ground wheat."),
        ("<p>it\x92s 5\x966</p>", "it’s 5–6"),
    ],
)
def test_text(body, expected):
    assert markdown(body) == expected


def assert_shows_as_in_a_browser(body):
    tree = LexborHTMLParser(f"<!doctype html><body>{body}")
    for node in reversed(tree.css("template, [hidden]")):
        node.decompose()
    ours = layout(body).markdown.replace("---", "")
    assert sorted(re.findall(r"[\w\"'=>]", ours)) == sorted(re.findall(r"[\w\"'=>]", tree.body.text()))


@pytest.mark.parametrize(
    "body",
    [
        "<p hidden>no<div>yes</div>",
        "<p hidden>no<table><tr><td>yes</table>",
        "<p><span hidden>no<p>yes",
        '<p hidden>no<span style="display:block">no</span></p>yes',
        "<ul><li hidden>no<li>yes</ul><dl><dt hidden>no<dd>yes</dl>",
        "<div hidden>" + "<span>" * 50 + "no</div>yes",
        "<div hidden><pre>no</pre></div><template><p>no</p></template>yes",
        "<table><tr hidden><td>no</td></tr><td>yes</td></table>",
        "<table><tr><td>yes</td></tr>" * 120,
        "<p title='a>b'>yes</p><img alt=\"a <b> c <d> e\">yes",
        "<font size=2 <b>yes</b>",
        "<!-->yes<!-- no --!>yes<![if !supportLists]>yes<![endif]>",
        "<pre>one<table><tr><td>two</td><td><ix:x>three</ix:x></td></tr></table>",
    ],
)
def test_malformed_markup_shows_as_in_a_browser(body):
    assert_shows_as_in_a_browser(body)


@given(
    st.lists(
        st.from_regex(r"</?(p|div|b|font|span|table|tr|td|th|ul|li|br|center|h2|caption)>", fullmatch=True)
        | st.sampled_from(["wheat", "rye ", "1,200", "&amp;", "<td colspan=2>", "<td rowspan=2>", "<!-- x -->"])
    )
)
def test_tag_soup_loses_no_text(pieces):
    shown = LexborHTMLParser("<body>" + "".join(pieces)).body.text()
    ours = layout("".join(pieces)).markdown
    assert all(ours.count(word) >= shown.count(word) for word in ("wheat", "rye", "1,200"))


def test_cells_after_the_end_of_a_row_start_another():
    rows = "<td><td colspan=2px>2024<td>2023</tr><td>Sales<td>$<td>1,200<td>1,100</tr><td>Cost<td><td>700<td>600</tr>"
    assert markdown(f"<table><caption>Results</caption>{rows}<p>After it.</p>") == (
        "Results\n\n|  | 2024 | 2023 |\n|---|---|---|\n| Sales | $1,200 | 1,100 |\n| Cost | 700 | 600 |\n\nAfter it."
    )


def test_headings_come_from_styling():
    text = markdown(
        f'<p><b>PART I</b></p><p><b>It</b><span style="font-weight:bold">em 1. Business</span></p><p>{FILLER}</p>'
        '<p style="font-size:16pt">Our mills</p><p><i>Flour</i></p><p><b>(In millions)</b></p>'
        "<p><b>Rye.</b> It sells.</p>"
        "<p><b>A bold sentence that runs on for as long as this one is not a heading.</b></p>"
    )
    headings = [line for line in text.splitlines() if line.startswith("#")]
    assert headings == ["# PART I", "## Item 1. Business", "### Our mills", "#### Flour"]


@pytest.mark.parametrize("text", ["&lt;script&gt;x&lt;/script&gt;", "[a](http://b)", "# no", "*a* `b`", "| a |"])
def test_a_filings_words_never_become_markup(text):
    rendered = MarkdownIt().enable("table").render(markdown(f"<p>{text}</p>"))
    assert rendered == f"<p>{text}</p>\n"


def test_page_furniture_goes_and_its_numbers_stay():
    pages = (
        f"<p>PART I</p><p>Item 1</p><p>{FILLER}{n}.</p><p>Larkspur | 2024 Form 10-K | {n}</p>" for n in range(7, 13)
    )
    result = layout(BREAK.join(pages))
    assert result.markdown == "\n\n".join(f"{FILLER}{n}." for n in range(7, 13))
    assert result.page_labels == [str(n) for n in range(7, 13)]
    assert [block.page for block in result.blocks] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("line", ["(In thousands)", "None.", "* Unaudited"])
def test_content_that_recurs_at_a_page_edge_stays(line):
    assert markdown(BREAK.join([f"<p>{line}</p><p>{FILLER}</p>"] * 6)).count(line) == 6


def test_pages_are_found_from_their_numbers_alone():
    result = layout("".join(f"<p>{FILLER}</p><p>- {n} -</p><hr>" for n in range(1, 5)))
    assert (result.page_labels, len(result.blocks)) == (["1", "2", "3", "4"], 4)


def test_a_sentence_cut_by_a_page_is_whole_again():
    assert markdown(f"<p>{FILLER}Sales rose</p><p>1</p>{BREAK}<p>by a tenth.</p>") == f"{FILLER}Sales rose by a tenth."


def test_anchors_and_links_have_the_offsets_of_their_rows():
    result = layout(table(["Risks", "3"], ['<a href="#m">Mills</a>', "9"]) + '<div id="m"></div><p>Our mills</p>')
    assert result.markdown[result.anchors["m"] :] == "Our mills"
    assert result.markdown[result.links[0].offset :].startswith("| Mills | 9 |")


@pytest.mark.parametrize(
    "opening",
    ["<table><tr><td>" * 101, "<div>" * 100_001, "<b>" * 100_001, "<ix:continuation>" * 101],
    ids=lambda text: text[:12],
)
def test_nesting_past_the_limit_is_refused(opening):
    with pytest.raises(LimitError, match="nested"):
        read_filing(page(opening + "x"))


def test_thousands_of_unclosed_tags_are_fine():
    assert markdown("<font size=2><p>word</i>" * 5000).count("word") == 5000


TAGS = ["p", "div", "b", "span", "table", "tr", "td", "td colspan=3", "td rowspan=2", "li", "ol", "sup", "br", "h2"]


@given(
    st.lists(
        st.sampled_from([*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), *[None] * 12]), max_size=80
    )
)
def test_tag_soup_keeps_every_word(pieces):
    words = [f"Word{number}x" for number, piece in enumerate(pieces) if piece is None]
    document = read_filing(page("".join(piece or f" Word{number}x " for number, piece in enumerate(pieces)))).documents[
        0
    ]
    assert all(word in document.markdown for word in words)
    assert "".join(chunk.text[chunk.prefix_length :] for chunk in document.chunks) == document.markdown


def test_a_long_title_is_a_heading_despite_its_full_stop():
    title = "Management's Discussion and Analysis of Financial Condition and Results of Operations."
    sentence = "Our mills depend on the harvest, and a poor one could raise the price that we pay."
    assert markdown(f"<p><b>{title}</b></p><p><b>{sentence}</b></p>") == f"# {title}\n\n{sentence}"
