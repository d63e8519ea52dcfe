import pytest

from pagemill.blocks import Link
from tests.support.blocks import LEFT, RIGHT, block, document, failed_page, figure, markdown, rendered, stated, table


def item(text, left=0.1, top=0.4):
    return block(text, "list_item", across=(left, 0.9), top=top)


@pytest.mark.parametrize(
    "text",
    [
        "snake_case_name and 2 * 3 * 4, p < 0.05*",
        "It costs $5 or $10, ~5 kg or ~6 kg [1] (see AT&T, #3)",
        r"C:\Users\miller | a > b | https://example.org/a_b_c?x=1&y=2",
        "Name: ________ Date: ________",
        "-5 degrees, 1.5 metres! 磨坊（河边）",
    ],
)
def test_ordinary_text_is_not_escaped(text):
    assert markdown(stated(block(text))) == text + "\n"


def test_formulas_are_written_between_dollars():
    blocks = block(r"So \( x_1^2 \) costs $5.", source="model"), block("a < b \\\\\n\\frac{c}{d}", "formula")
    assert markdown(stated(*blocks)) == "So $x_1^2$ costs \\$5.\n\n$$a < b \\\\ \\frac{c}{d}$$\n"


def test_inline_formulas_that_touch_do_not_open_a_displayed_one():
    assert markdown(stated(block(r"C\(_{n}\)\(_{+1}\) grows", source="model"))) == "C$_{n}{}_{+1}$ grows\n"


def test_brackets_in_a_text_layer_are_not_a_formula():
    assert rendered(markdown(stated(block(r"match \(a\)")))).text_content().strip() == r"match \(a\)"


def test_what_was_not_read_is_a_picture_described_by_its_text():
    assert markdown(stated(figure(type="formula", text="x ∈ [0, 1]"))) == "![x ∈ [0, 1]](images/p1-1.png)\n"


def test_a_table_is_html_only_where_it_has_spans():
    assert markdown(stated(table([["a", "b|c"], ["1\n2"]]))) == "| a | b\\|c |\n| --- | --- |\n| 1<br>2 |  |\n"
    spanned = '<table><tr><td colspan="2">\\(x^2\\)</td></tr><tr><td>1</td><td>2</td></tr></table>'
    assert markdown(stated(table(spanned, source="model"))) == spanned.replace(r"\(x^2\)", "$x^2$") + "\n"


def test_lists_nest_by_their_indents():
    items = item("1. Grain"), item("• Wheat", 0.14), item("– Durum", 0.18), item("(a) Rye", 0.14), item("2. Flour")
    assert markdown(document(items)) == "1. Grain\n   - Wheat\n     - Durum\n   - (a) Rye\n2. Flour\n"


def test_a_list_keeps_its_depth_in_the_next_column():
    items = item("1. Grain", LEFT[0], 0.7), item("• Rye", LEFT[0] + 0.04, 0.8), item("2. Flour", RIGHT[0], 0.2)
    assert markdown(document(items)) == "1. Grain\n   - Rye\n2. Flour\n"


def test_paragraphs_that_count_or_have_bullets_are_a_list():
    texts = "1. Clean", "2. Grind", "• Sift", "1986. A good year"
    assert markdown(document(map(block, texts))) == "1. Clean\n2. Grind\n\n- Sift\n\n1986\\. A good year\n"


@pytest.mark.parametrize(
    "texts",
    [
        ["- 250.00 refund", "– 5 % on the year"],
        ["* Prices exclude tax"],
        ["■ Rye", "□ Wheat"],
        ["○ Rye", "● Wheat"],
        ["○ Yes ◉ No"],
        ["□ Yes ■ No"],
        ["✓ Delivery", "✗ Storage"],
    ],
)
def test_a_sign_that_says_something_is_not_made_a_bullet(texts):
    assert [one.text for one in rendered(markdown(document(map(item, texts))))] == texts


def test_the_same_signs_are_bullets_in_a_plain_list():
    assert markdown(document([item("● Grain"), item("○ Rye", 0.14)])) == "- Grain\n  - Rye\n"
    assert markdown(document([item("– Rye"), item("– 2.5 kg of salt")])) == "- Rye\n- 2.5 kg of salt\n"
    assert markdown(document([item("* Rye"), item("* Salt")])) == "- Rye\n- Salt\n"


def test_a_renderer_shows_the_documents_own_numbers():
    lists = rendered(markdown(document([item(f"{n}. Sack") for n in (3, 4, 1, 7)]))).findall("ol")
    assert [(one.get("start", "1"), len(one)) for one in lists] == [("3", 2), ("1", 1), ("7", 1)]


def test_links_are_put_on_their_own_words():
    links = Link(text="mill", url="https://example.org/a (b)"), Link(text="mill", url="mailto:m@example.org")
    assert markdown(stated(block("The miller's mill, or mill", links=links))) == (
        "The miller's [mill](https://example.org/a%20%28b%29), or [mill](mailto:m@example.org)\n"
    )
    assert "| [mill](https://" in markdown(stated(table([["a"], ["mill"]], links=links[:1])))


def test_page_markers_name_every_page_and_a_failed_page_is_always_marked():
    result = document([block("One.")], [], failed_page(3))
    failure = "> Page 3 could not be read: The page is damaged.\n"
    assert markdown(result) == f"One.\n\n{failure}"
    assert (
        markdown(result, page_markers=True)
        == f"<!-- page 1 -->\n\nOne.\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\n{failure}"
    )
