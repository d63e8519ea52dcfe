"""The checks that a whole page in a test cannot easily reach: inline mathematics, gaps, scans and probabilities."""

import math

import pytest

from pagemill.pipeline.verify.characters import changed_quantity, skeleton
from pagemill.pipeline.verify.formulas import has_same_numbers, with_inline_latex
from pagemill.pipeline.verify.gaps import with_gaps_filled
from pagemill.tables import Cell, read_table, write_table
from pagemill_gpu.engines import Answer
from tests.support import pdfs
from tests.support.reading import text_of
from tests.support.scripted import banded_pdf, completed, layout, read_with, started


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("120", "210"),
        ("-3.5", "35"),
        ("-3.5", "3.5"),
        ("(45)", "45"),
        ("1,200", "1.200"),
        ("5%", "5"),
        ("1e-5", "1e5"),
        ("AA-", "AA"),
        ("a < b", "a > b"),
    ],
)
def test_a_change_of_meaning_changes_the_skeleton(one, other):
    assert skeleton(f"It is {one} now") != skeleton(f"It is {other} now")


@pytest.mark.parametrize(
    ("one", "other"), [("ﬁne “work”", 'fine "work"'), ("−3.5", "-3.5"), ("well- known", "well-known"), ("x²", "x2")]
)
def test_typography_does_not(one, other):
    assert skeleton(one) == skeleton(other)


@pytest.mark.parametrize(
    ("latex", "printed", "same"),
    [
        (r"\frac { 1 2 0 } { n }", "120 n", True),
        (r"x_1^2 - 3.5", "x²₁ − 3.5", True),
        (r"\frac{210}{n}", "120 n", False),
        (r"x + 35", "x − 3.5", False),
    ],
)
def test_the_numbers_of_a_formula_are_compared(latex, printed, same):
    assert has_same_numbers(latex, printed) is same


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        (r"Let \(\alpha_i \leq 120\) hold, and \(f(x)\) too.", r"Let \(\alpha_i \leq 120\) hold, and \(f(x)\) too."),
        (r"Let \(\alpha_i \leq 210\) hold, and \(f(x)\) too.", r"Let αi ≤ 120 hold, and \(f(x)\) too."),
        (r"Set \(\alpha_i \leq 120\) hold, and more.", r"Let \(\alpha_i \leq 120\) hold, and f(x) too."),
        (r"Let \(\alpha_i \geq 120\) hold, and \(f x\) too.", "Let αi ≤ 120 hold, and f(x) too."),
        (r"Something else, with \(y\).", "Let αi ≤ 120 hold, and f(x) too."),
    ],
)
def test_only_latex_with_the_printed_characters_enters_a_paragraph(answer, kept):
    assert with_inline_latex("Let αi ≤ 120 hold, and f(x) too.", answer) == kept


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ("The office’s fine is 120.", "The office's fine is 120."),
        ("The office's fine is 210.", None),
        ("The official office's fine is 120.", None),
        ("The office's fine is 120. Pay now.", None),
    ],
)
def test_a_model_fills_gaps_and_changes_nothing_else(answer, kept):
    assert with_gaps_filled("The o\ufffdce's \ufffdne is 120.", answer) == kept


async def test_on_a_scan_each_block_has_the_confidence_of_its_own_tokens(tmp_path):
    texts = ["The wheel turns slowly.", "Flour leaves by cart."]
    tokens = []
    for index, (text, probability) in enumerate(zip(texts, (0.999, 0.7), strict=True)):
        box = "".join(f"<loc_{edge}>" for edge in (40, 100 * index + 15, 460, 100 * index + 95))
        tokens += [("<text>", 1), (box, 0.1), *((letter, probability) for letter in text), ("</text>", 1)]
    answer = Answer(
        "".join(token for token, _ in tokens),
        logprobs=tuple(math.log(probability) for _, probability in tokens),
        token_bytes=tuple(len(token) for token, _ in tokens),
    )
    job = started(banded_pdf(tmp_path / "a.pdf", texts), "vlm", ocr=True)
    sure, unsure = (await completed(job, lambda _: answer, "vlm", "granite-docling")).page.blocks
    assert (sure.confidence > 0.9, sure.warnings) == (True, ())
    assert [(each.code, each.message.partition(": ")[2]) for each in unsure.warnings] == [
        ("low_confidence", "the model is unsure of some characters.")
    ]


@pytest.mark.parametrize("mode", ["hybrid", "vlm"])
async def test_ocr_corrects_a_table_that_the_model_misread_on_a_scan(tmp_path, mode):
    cells = "".join("".join(f"<fcel>{cell}" for cell in row) + "<nl>" for row in pdfs.TABLE)
    with pdfs.new_pdf(path := tmp_path / "a.pdf") as document:
        pdfs.draw_table(document.new_page(width=500, height=250), top=100, ruled=False)
    job = started(path, mode, ocr=True)
    for said, source in ((cells, "model"), (cells.replace("120", "210"), "ocr")):
        answer = f"<otsl><loc_65><loc_190><loc_440><loc_385>{said}</otsl>"
        (table,) = (await completed(job, lambda _, answer=answer: answer, mode, "granite-docling")).page.blocks
        assert ([[cell.text for cell in row] for row in read_table(table.text)], table.source) == (pdfs.TABLE, source)


async def test_a_reading_far_shorter_than_the_ink_is_doubted(tmp_path):
    job = started(pdfs.scan_pdf(tmp_path / "a.pdf"), "hybrid")
    whole, short = [
        (await completed(job, lambda _, t=t: t, "hybrid", "markdown")).page for t in (pdfs.PROSE, "The mill")
    ]
    assert whole.notices == []
    assert "much shorter" in short.notices[0].message


def test_the_threshold_decides_which_blocks_are_warned_of(tmp_path):
    path = pdfs.scan_pdf(tmp_path / "a.pdf")
    lenient, strict = (started(path, "fast", None, min_confidence=threshold).page for threshold in (0, 1))
    assert (lenient.notices, {notice.code for notice in strict.notices}) == ([], {"low_confidence"})
    assert 0 < lenient.confidence == strict.confidence < 1


@pytest.mark.parametrize("typed", [" Amount due 7,250.00", ""], ids=["misread", "left out"])
async def test_what_was_typed_on_a_scan_is_kept_as_typed(tmp_path, typed):
    with pdfs.new_pdf(path := tmp_path / "a.pdf") as document:
        pdfs.add_scan(document, pdfs.picture_of())
        document[0].insert_text((30, 108), "Amount due 1,250.00", fontsize=11)
    answers = {"Layout Detection:": layout(("text", "50 170 950 580")), "Text Recognition:": pdfs.PROSE + typed}
    assert text_of(await read_with(path, answers.get, "hybrid")) == f"{pdfs.PROSE} Amount due 1,250.00"


@pytest.mark.parametrize("mode", ["hybrid", "vlm"])
async def test_a_line_that_is_printed_twice_stays_with_both_paragraphs(tmp_path, mode):
    texts = [f"{name} mill.\nPayment is overdue by 30 days." for name in ("North", "South")]
    boxes = ["".join(f"<loc_{edge}>" for edge in (40, top, 460, top + 80)) for top in (15, 115)]
    answer = f"<text>{boxes[0]}{texts[0]}</text><text>{boxes[1]}South mill.</text>"
    path = banded_pdf(tmp_path / "a.pdf", texts)
    result = await read_with(path, lambda _: answer, mode, "granite-docling", layout="model")
    assert text_of(result).split() == " ".join(texts).split()


@pytest.mark.parametrize(
    "rows",
    [
        [["Grain", "SacksPrice"], ["Wheat", "1204.50"], ["Barley", "853.20"], ["Rye", "403.90"]],
        [pdfs.TABLE[0], ["Wheat Barley Rye", "120 85 40", "4.50 3.20 3.90"]],
    ],
    ids=["columns", "rows"],
)
async def test_in_vlm_merged_cells_are_flagged(tmp_path, rows):
    table = write_table([tuple(map(Cell, row)) for row in rows])
    result = await read_with(
        pdfs.table_pdf(tmp_path / "a.pdf"), lambda _: f"{pdfs.PROSE}\n\n{table}", "vlm", "markdown"
    )
    assert [[each.code for each in block.warnings][:1] for block in result.page.blocks] == [[], ["text_differs"]]


@pytest.mark.parametrize(("one", "other"), [("5 mW", "5 MW"), ("12 345", "123 45")])
def test_a_quantity_can_change_within_one_skeleton(one, other):
    assert skeleton(one) == skeleton(other)
    assert changed_quantity(one, other)
    assert not changed_quantity(one, one)


@pytest.mark.parametrize(("word", "source"), [("sacks", "model"), ("socks", "ocr")])
async def test_one_wrong_sample_has_every_block_of_a_scan_checked(tmp_path, word, source):
    texts = [
        f"The {name} mill sent twelve sacks of flour down the river to the town." for name in ("north", "old", "new")
    ]
    boxes = ["".join(f"<loc_{edge}>" for edge in (40, top, 460, top + 30)) for top in (15, 115, 215)]
    answer = "".join(f"<text>{box}{text.replace('sacks', word)}</text>" for box, text in zip(boxes, texts, strict=True))
    path = banded_pdf(tmp_path / "a.pdf", texts)
    page = (await read_with(path, lambda _: answer, "hybrid", "granite-docling", ocr=True)).page
    assert [(block.text, block.source) for block in page.blocks] == [(text, source) for text in texts]


def test_a_gap_has_room_for_latex_by_the_signs_that_it_prints():
    printed = "Plot x against \ufffd\ufffd here."
    assert with_gaps_filled(printed, r"Plot x against \(\sqrt { h }\) here.") == r"Plot x against \(\sqrt { h }\) here."
    assert with_gaps_filled(printed, r"Plot x against \(\sqrt { h + 12345 }\) here.") is None
