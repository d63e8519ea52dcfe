"""In `vlm`, what a model is too coarse to see comes from the text layer."""

import pytest

from pagemill.tables import read_table
from tests.support import pdfs
from tests.support.scripted import read_with


def element(name, text, box=(40, 30, 460, 70)):
    return f"<{name}>{''.join(f'<loc_{edge}>' for edge in box)}{text}</{name}>"


async def blocks_of(tmp_path, html, answer, **options):
    with pdfs.new_pdf(path := tmp_path / "a.pdf") as document:
        document.new_page(width=500, height=500).insert_htmlbox((50, 40, 450, 200), html)
    return (await read_with(path, lambda _: answer, "vlm", "granite-docling", **options)).page.blocks


@pytest.mark.parametrize("said", ["$45 3)", "$45$^{3)}$", "$45<sup>3)</sup>"])
async def test_a_note_mark_stays_raised(tmp_path, said):
    answer = element("text", f"A new sieve costs {said} at the mill.")
    (block,) = await blocks_of(tmp_path, "A new sieve costs $45<sup>3)</sup> at the mill.", answer)
    assert (block.text, block.source, block.warnings) == ("A new sieve costs $45³⁾ at the mill.", "model", ())


async def test_a_word_that_the_model_left_out_is_put_in_its_place_and_flagged(tmp_path):
    printed = "Carts may not stand in the yard overnight."
    (block,) = await blocks_of(tmp_path, printed, element("text", printed.replace(" not", "")))
    assert (block.text, block.warnings[0].code) == (printed, "text_differs")


async def test_a_word_that_the_model_read_otherwise_stands_and_is_flagged(tmp_path):
    said = "Carts may now stand in the yard overnight."
    (block,) = await blocks_of(tmp_path, said.replace("now", "not"), element("text", said))
    assert (block.text, block.warnings[0].code) == (said, "text_differs")


async def test_the_model_s_latex_stands(tmp_path):
    (block,) = await blocks_of(tmp_path, "Let x = 2y hold here.", element("text", r"Let \(x = 2y\) hold here."))
    assert block.text == r"Let \(x = 2y\) hold here."


async def test_a_tick_that_is_not_printed_and_a_block_that_is_read_twice_are_left_out(tmp_path):
    printed = "Deliver the flour by cart."
    answer = element("checkbox_selected", "☑", (10, 40, 25, 55)) + 2 * element("text", printed)
    assert [block.text for block in await blocks_of(tmp_path, printed, answer)] == [printed]


async def test_a_cell_keeps_its_raised_mark(tmp_path):
    html = "<table cellpadding=6><tr><td>Grain<td>Sacks<tr><td>Wheat<td>30<sup>2</sup></table>"
    answer = element("otsl", "<ched>Grain<ched>Sacks<nl><fcel>Wheat<fcel>30 2<nl>", (40, 30, 200, 120))
    (table,) = await blocks_of(tmp_path, html, answer)
    assert [cell.text for cell in read_table(table.text)[1]] == ["Wheat", "30²"]


async def test_html_for_a_raised_mark_is_not_kept_as_text_on_a_scan(tmp_path):
    answer = element("text", "The  yard  is  12 m<sup>2</sup> in size.")
    (block,) = await blocks_of(tmp_path, "The yard is 12 m<sup>2</sup> in size.", answer, ocr=True)
    assert block.text == "The yard is 12 m² in size."


async def test_a_struck_out_cell_stays_struck_beside_one_in_latex(tmp_path):
    html = "<table cellpadding=6><tr><td>Grain<td>x+y<tr><td>Wheat<td><s>300</s></table>"
    answer = element("otsl", r"<ched>Grain<ched>\(x+y\)<nl><fcel>Wheat<fcel>300<nl>", (40, 30, 200, 120))
    (table,) = await blocks_of(tmp_path, html, answer)
    assert "<s>300</s>" in table.text
