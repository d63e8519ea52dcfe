"""Whatever a document says, no format turns it into markup. Markdown is judged by what a real renderer makes of it."""

import io

import docx
import lxml.html
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pagemill.blocks import Link
from pagemill.export import page_html
from pagemill.tables import Cell, write_table
from tests.support.blocks import block, document, exported, failed_page, figure, markdown, rendered, stated, table

PIECES = [*"*_`~[]()<>!#&\\|$-+=:. \na1", "**", "```", "1. ", "---", "](", "]: ", "&amp;", "&#60;", "    ", "<!--"]
PIECES += ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<javascript:x>", "<1@b.c>", "</td>", "é", "磨"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)
quickly = settings(deadline=None, max_examples=150)

ATTACK = '"><script>alert(1)</script><img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](//example.org/b)'


def tags(tree):
    return {element.tag for element in tree.iterdescendants()} - {"br"}


def squeezed(text):
    return "".join(text.split())


@quickly
@given(texts)
@example("[a]: /address")
@example("a\n===")
@example("a | b\n--- | ---")
@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (block, {"p"}),
        (lambda text: block(text, "heading"), {"h1"}),
        (lambda text: block(f"• {text}", "list_item"), {"ul", "li"}),
        (lambda text: block(text, "code"), {"pre", "code"}),
        (lambda text: table([[text]]), {"table", "thead", "tr", "th"}),
        (lambda text: table(write_table([(Cell(text, colspan=2),)])), {"table", "tr", "td"}),
    ],
)
def test_markdown_renders_as_the_same_text_and_nothing_else(make, expected, text):
    tree = rendered(markdown(stated(make(text))))
    assert tags(tree) == expected
    assert squeezed(tree.text_content()) == squeezed(text)


@quickly
@given(texts, texts, texts)
def test_a_link_is_one_link_whatever_is_in_and_around_it(before, label, after):
    text = f"{before}{label}é{after}"
    tree = rendered(markdown(stated(block(text, links=[Link(text=f"{label}é", url=f"https://example.org/{after}")]))))
    assert tags(tree) == {"p", "a"}
    assert [link.get("href")[:20] for link in tree.iter("a")] == ["https://example.org/"]
    assert squeezed(tree.text_content()) == squeezed(text)


@quickly
@given(texts)
def test_a_pictures_description_stays_inside_it(text):
    tree = rendered(markdown(stated(figure(text=text))))
    assert [image.get("src") for image in tree.iter("img")] == ["images/p1-1.png"]
    assert (tags(tree), tree.text_content().strip()) == ({"p", "img"}, "")


@quickly
@given(texts, st.booleans())
@example(ATTACK, False)
def test_a_formula_is_harmless_to_a_renderer_that_knows_no_maths(latex, github):
    inline = rf"a \({latex}\) b"
    blocks = block(latex, "formula"), block(inline, source="model"), table([[inline]], source="model")
    tree = rendered(markdown(stated(*blocks)), github=github)
    assert tags(tree) <= {"p", "em", "strong", "code", "s", "table", "thead", "tr", "th"}


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JaVa\tScript:x", "data:text/html,x", "file:///x", "//x", "x"])
def test_only_web_and_mail_addresses_become_links(url):
    result = stated(block("Click", links=[Link(text="Click", url=url)]))
    assert markdown(result) == "Click\n"
    assert b"<a " not in exported(result, "html")
    assert not docx.Document(io.BytesIO(exported(result, "docx"))).paragraphs[0].hyperlinks


def hostile():
    kinds = "text", "heading", "list_item", "code", "formula", "caption", "footnote"
    blocks = [block(ATTACK, kind, source="model") for kind in kinds]
    blocks += [table(f"<table><tr><td colspan=2>{ATTACK}</td></tr></table>"), figure(text=ATTACK)]
    blocks += [block(rf"\text{{{ATTACK}}} \href{{javascript:alert(1)}}{{x}} \style{{color:red}}{{y}}", "formula")]
    blocks += [block("Link\x00\x1b", links=[Link(text="Link", url=f"https://example.org/{ATTACK}")])]
    return document(blocks, failed_page(2, ATTACK), filename=ATTACK, kind="docx")


@pytest.mark.parametrize(
    "tree",
    [
        lambda result: rendered(markdown(result)),
        lambda result: lxml.html.fromstring(exported(result, "html")),
        lambda result: lxml.html.fromstring("".join(page_html(result.pages[0], lambda name: f"/{name}"))),
    ],
)
def test_an_attack_in_every_kind_of_block_leaves_no_live_markup(tree):
    root = tree(hostile())
    assert not root.xpath("//script | //*[@onerror or @style]")
    assert len(root.xpath("//@src")) == 1
    assert [address[:20] for address in root.xpath("//@href")] == ["https://example.org/"]
    assert root.text_content().count(ATTACK) >= 7


def test_word_shows_the_attack_as_text():
    file = docx.Document(io.BytesIO(exported(hostile(), "docx")))
    assert file.paragraphs[0].text == file.tables[0].cell(0, 0).text == ATTACK


def test_a_formula_cannot_have_a_maths_renderer_make_a_link():
    assert markdown(stated(block(r"\href{javascript:x}{y}", "formula"))) == "$$\\mathrm{href}{javascript:x}{y}$$\n"
