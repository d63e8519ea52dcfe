import pytest

from pagemill.layout.ink import Ink
from pagemill.ocr.lines import read_rects
from pagemill.ocr.survey import survey_page
from pagemill.sources import open_source
from tests.support import pdfs
from tests.support.reading import MAX_PIXELS

TITLE = "The Working of the Water Mill"


def surveyed(path):
    with open_source(path) as source:
        page = source.render(1, MAX_PIXELS)
    return page, survey_page(page, Ink.of_page(page))


def test_a_plain_page_needs_no_ocr(tmp_path):
    page, survey = surveyed(pdfs.text_pdf(tmp_path / "a.pdf"))
    assert (survey.needs_ocr, survey.rects, survey.sound) == (False, [], list(page.layer.lines))


def test_a_scan_needs_it_wherever_there_is_ink(tmp_path):
    page, survey = surveyed(pdfs.scan_pdf(tmp_path / "scan.pdf"))
    assert survey.is_scan
    assert 0 < survey.patches[0].area < page.page.width * page.page.height


@pytest.mark.parametrize(("scale", "is_scan"), [(0.46, True), (0.38, False)])
def test_a_picture_of_prose_beside_the_pages_own_is_read_unless_it_is_a_thumbnail(tmp_path, scale, is_scan):
    picture = pdfs.encoded(pdfs.picture_of(pdfs.PROSE * 3, size=(560, 300)))
    with pdfs.new_pdf(tmp_path / "a.pdf") as document:
        sheet = document.new_page()
        sheet.insert_image((72, 60, 72 + 560 * scale, 60 + 300 * scale), stream=picture)
        pdfs.write(sheet, pdfs.PROSE * 5, 350)
    _, survey = surveyed(tmp_path / "a.pdf")
    assert (survey.is_scan, survey.needs_ocr) == (is_scan, is_scan)


def test_a_garbled_layer_needs_it_line_by_line(tmp_path):
    page, survey = surveyed(pdfs.remapped_pdf(tmp_path / "garbled.pdf", lambda sign: chr(ord(sign) - 1)))
    assert (survey.is_scan, survey.rects) == (False, [line.rect for line in page.layer.lines])


def test_a_title_drawn_as_curves_is_found_and_can_be_read_alone(tmp_path):
    with pdfs.new_pdf(tmp_path / "curves.pdf") as document:
        sheet = document.new_page()
        pdfs.draw_as_curves(sheet, TITLE, 100)
        pdfs.write(sheet, pdfs.PROSE * 3, 200)
    page, survey = surveyed(tmp_path / "curves.pdf")
    (line,) = read_rects(page, survey.patches, survey.sound).legible
    assert (line.text, survey.is_scan) == (TITLE, False)
    assert 0.9 < line.confidence < 1
    assert survey.patches[0].holds(line.rect)


def test_ocr_places_each_word_where_it_is_printed(tmp_path):
    with pdfs.new_pdf(tmp_path / "a.pdf") as document:
        document.new_page().insert_text((72, 100), "illicit mammoth will fill WAREHOUSES in 1911", fontsize=12)
    page, _ = surveyed(tmp_path / "a.pdf")
    (printed,) = page.layer.lines
    (line,) = read_rects(page, [printed.rect]).legible
    for word, true in zip(line.words(), printed.words(), strict=True):
        assert (word.rect.x0, word.rect.x1) == pytest.approx((true.rect.x0, true.rect.x1), abs=4)
