import re
import zipfile
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect

from tests.support.browser import choose, drop
from tests.support.marked import markers_in, sentence
from tests.support.pdfs import text_pdf
from tests.support.processes import ROOT

pytestmark = pytest.mark.slow

ACTIVE = re.compile(r"\bactive\b")


def status(tab):
    return tab.locator(".summary .badge")


def cell(tab, label):
    return tab.get_by_role("region", name="Pages").get_by_label(label, exact=True)


def text(tab):
    return tab.get_by_role("region", name="What was read")


def download(tab, suffix):
    tab.get_by_text("Download").click()
    with tab.expect_download() as started:
        tab.get_by_role("button", name=re.compile(rf" \{suffix}$")).click()
    return started.value


def set_options(tab, mode, **typed):
    tab.get_by_text("Options").click()
    tab.get_by_label("Mode").select_option(mode)
    for label, value in typed.items():
        tab.get_by_role("textbox", name=label).fill(value)


def test_a_dropped_file_is_watched_as_it_is_read_and_then_downloaded(tab, cluster):
    cluster.engine.set("hold", 3)
    set_options(tab, "vlm", Pages="2-4")
    drop(tab, cluster.pdf(5), "mill report.pdf")

    expect(cell(tab, "Page 4: done")).to_be_visible()
    expect(text(tab)).to_contain_text(sentence(2))
    cell(tab, "Page 3: running").click()
    expect(tab.get_by_text("This page is being read")).to_be_visible()
    expect(status(tab)).to_have_text("running")

    cluster.engine.clear(3)
    expect(text(tab)).to_contain_text(sentence(3))
    expect(status(tab)).to_have_text("done")
    markdown = download(tab, ".md")
    assert markdown.suggested_filename == "mill report.md"
    assert markers_in(Path(markdown.path()).read_text()) == [2, 3, 4]
    assert "mill report.json" in zipfile.ZipFile(download(tab, ".zip").path()).namelist()


def test_boxes_lie_on_their_blocks_and_are_linked_to_them(tab):
    set_options(tab, "fast")
    choose(tab, ROOT / "samples/sample.pdf")
    expect(text(tab).get_by_role("cell", name="440")).to_be_visible()
    expect(text(tab).locator("img")).not_to_have_js_property("naturalWidth", 0)
    expect(tab.get_by_label("Stage times and costs")).to_contain_text(re.compile(r"Layout[\d.]+ m?s"))

    box, block = (tab.locator(f".{kind}[data-type=table]") for kind in ("box", "block"))
    box.hover()
    expect(block).to_have_class(ACTIVE)
    # make_sample.py draws the table from 306 to 416 points down a page of 842.
    picture, placed = tab.get_by_alt_text("Page 1").bounding_box(), box.bounding_box()
    assert (placed["y"] - picture["y"]) / picture["height"] == pytest.approx(306 / 842, abs=0.02)
    assert placed["height"] / picture["height"] == pytest.approx(110 / 842, abs=0.02)

    text(tab).get_by_text("A Year at the Water Mill").hover()
    expect(tab.locator(".box").first).to_have_class(ACTIVE)
    expect(box).not_to_have_class(ACTIVE)


def test_a_formula_is_typeset(tab, cluster):
    cluster.engine.set(r"The wheel gives \(\frac{P}{2}\) in summer.", 1)
    tab.goto(f"#/documents/{cluster.submit(cluster.pdf(1), owner='alice')}")
    expect(text(tab).locator("math mfrac")).to_have_text("P2")
    # With no font for mathematics on the machine, the browser would leave out root signs.
    assert tab.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == ["loaded"]


def test_an_office_file_shows_its_text_with_no_picture(tab, tmp_path):
    letter = docx.Document()
    letter.add_paragraph("The millrace is to be dredged in August.")
    letter.save(tmp_path / "letter.docx")
    choose(tab, tmp_path / "letter.docx")
    expect(text(tab)).to_contain_text("dredged in August")
    expect(tab.locator(".picture")).to_have_count(0)


def test_a_document_is_cancelled_retried_and_deleted(tab, cluster):
    cluster.engine.set("hold")
    id = cluster.submit(cluster.pdf(2), owner="alice")
    tab.goto(f"#/documents/{id}")
    expect(status(tab)).to_have_text("running")
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.get_by_text("This page was not read")).to_be_visible()
    assert cluster.document(id).status == "cancelled"

    cluster.engine.clear()
    tab.get_by_role("button", name="Retry").click()
    expect(status(tab)).to_have_text("done")

    tab.get_by_role("button", name="Delete").click()
    tab.get_by_role("button", name="Keep").click()
    expect(tab.get_by_role("dialog")).to_have_count(0)
    assert cluster.document(id).status == "done"
    tab.get_by_role("button", name="Delete").click()
    tab.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(tab.get_by_text("No documents yet")).to_be_visible()
    tab.goto(f"#/documents/{id}")
    expect(tab.get_by_text("Document not found")).to_be_visible()


def test_failed_and_doubtful_pages_are_marked_and_say_why(tab, cluster):
    cluster.engine.set("error", 2)
    cluster.engine.set("bangs", 3)
    document = cluster.wait(cluster.submit(cluster.pdf(3), owner="alice"))
    messages = {warning.page: warning.message for warning in document.warnings}
    tab.goto(f"#/documents/{document.id}")
    expect(status(tab)).to_have_text("partial")
    cell(tab, "Page 2: failed").click()
    expect(tab.locator(".text")).to_contain_text(messages[2])
    expect(cell(tab, "Page 3: done")).to_have_text("!")
    tab.keyboard.press("ArrowRight")
    expect(text(tab)).to_contain_text(messages[3])


def test_a_long_document_keeps_a_short_strip_and_any_page_can_be_opened(tab, cluster):
    cluster.engine.set("hold")
    tab.goto(f"#/documents/{cluster.submit(cluster.pdf(600), owner='alice')}")
    expect(cell(tab, "Pages 598 to 600: waiting")).to_be_visible()
    tab.get_by_role("spinbutton").fill("437")
    tab.keyboard.press("Enter")
    expect(tab.get_by_alt_text("Page 437")).to_be_visible()
    expect(cell(tab, "Pages 436 to 438: waiting")).to_have_attribute("aria-current", "page")


def test_refused_files_say_why_and_a_locked_one_asks_for_its_password(tab, tmp_path):
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "huge.pdf").write_bytes(bytes(2**20 + 1))
    choose(tab, tmp_path / "empty.pdf", tmp_path / "huge.pdf", text_pdf(tmp_path / "locked.pdf", password="rye"))
    tray = tab.get_by_role("complementary", name="Uploads")
    expect(tray.get_by_role("alert")).to_have_text([re.compile(words) for words in ("empty", "1 MiB", "password")])
    tray.get_by_label("Password").fill("rye")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("link", name="locked.pdf")).to_be_visible()
    expect(tray.get_by_role("alert")).to_have_count(2)


def test_a_hostile_file_name_and_hostile_text_stay_text(tab, cluster):
    markup = "<img src=x onerror=document.body.remove()><h1>"
    cluster.engine.set(f"Before {markup} after.", 1)
    set_options(tab, "vlm")
    drop(tab, cluster.pdf(1), f"{markup}.pdf")
    expect(tab.get_by_role("heading", level=1)).to_have_text(f"{markup}.pdf")
    expect(text(tab)).to_contain_text(markup)
    tab.get_by_role("button", name="Delete").click()
    expect(tab.get_by_role("dialog")).to_contain_text(markup)
    expect(tab.locator("img[src=x]")).to_have_count(0)
    tab.goto("#/documents")
    expect(tab.get_by_role("link", name=f"{markup}.pdf")).to_be_visible()
    expect(tab.locator("img[src=x]")).to_have_count(0)
