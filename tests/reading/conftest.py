import pymupdf
import pytest

from tests.support import pdfs
from tests.support.reading import read
from tests.support.sheet import Sheet


@pytest.fixture
def sheet():
    with pymupdf.open() as document:
        page = document.new_page()
        pdfs.write(page, pdfs.PROSE, 80)
        yield Sheet(page)


@pytest.fixture
def result(sheet, tmp_path):
    def saved_and_read():
        sheet.page.parent.save(tmp_path / "sheet.pdf")
        return read(tmp_path / "sheet.pdf")

    return saved_and_read
