"""A PDF file."""

import unicodedata
from pathlib import Path

import pymupdf
from PIL import Image

from pagemill.blocks import Notice, Page
from pagemill.errors import BadInput
from pagemill.page_image import PageImage
from pagemill.pdf.layer import extract_layer
from pagemill.source_info import Bookmark, Properties, SourceInfo, SourceKind
from pagemill.sources.pdf_renderer import FAULTS, PdfRenderer, damaged_page
from pagemill.sources.source import DPI, Source, render_size
from pagemill.text.layer import HIDDEN_TEXT, TextLayer
from pagemill.text.line import Trait

pymupdf.TOOLS.mupdf_display_errors(False)
# The layout model was trained this way. The setting is global, so it is made once for every use of MuPDF.
pymupdf.TOOLS.unset_quad_corrections(True)

_SIGNS_OF_LOSS = (
    "page may not be correct",
    "treating as end of file",
    "not a stream",
    "Can't open",
    "ignoring rest of page",
)
_REPAIRED = Notice(
    code="repaired", message="The PDF was damaged or cut short and has been repaired. Some of it may be missing."
)
_DAMAGED_PAGE = Notice(code="damaged_page", message="Part of this page is damaged and could not be drawn.")


class PdfSource(Source):
    def __init__(self, path: Path, password: str | None) -> None:
        self._drawings: dict[int, pymupdf.DisplayList] = {}
        try:
            self.document = pymupdf.open(path, filetype="pdf")
        except FAULTS:
            raise _beyond_repair() from None
        try:
            self._unlock(password)
            self.info = self._describe()
        except BaseException:
            self.close()
            raise

    def render(self, number: int, max_pixels: int, *, with_layer: bool = True) -> PageImage:
        self._check(number)
        pymupdf.TOOLS.reset_mupdf_warnings()
        try:
            page = self.document[number - 1]
            self._drawings.clear()  # Or its complaints would not be heard again.
            drawing = self.drawing(number)
            width, height = page.rect.width, page.rect.height
            layer = extract_layer(page, drawing) if with_layer else TextLayer()
        except FAULTS as error:
            raise damaged_page(number, error) from None
        renderer = PdfRenderer(drawing, number, render_size(width * DPI / 72, height * DPI / 72, max_pixels))
        pixels = _drawn(renderer, layer)
        faults = {_DAMAGED_PAGE: _is_damaged(), HIDDEN_TEXT: layer.has_hidden_text}
        warnings = tuple(notice for notice, holds in faults.items() if holds)
        described = Page(number=number, width=round(width, 2), height=round(height, 2), warnings=warnings)
        return PageImage(described, pixels, layer)

    def drawing(self, number: int) -> pymupdf.DisplayList:
        """The page's display list. The last one is kept, since each step of reading a page replays it."""
        if number not in self._drawings:
            self._drawings = {number: self.document[number - 1].get_displaylist()}
        return self._drawings[number]

    def close(self) -> None:
        self._drawings.clear()
        if not self.document.is_closed:
            self.document.close()

    def _unlock(self, password: str | None) -> None:
        if not self.document.needs_pass:
            return
        if not password:
            raise BadInput("This PDF needs a password.", "password_required")
        # An accent can be typed in two ways, and the file knows only one.
        spellings = (password, unicodedata.normalize("NFKC", password), unicodedata.normalize("NFD", password))
        if not any(map(self.document.authenticate, spellings)):
            raise BadInput("The password does not open this PDF.", "password_wrong")

    def _describe(self) -> SourceInfo:
        try:
            count = self.document.page_count
        except FAULTS:
            raise _beyond_repair() from None
        if self.document.is_repaired and not self._has_content(count):
            raise _beyond_repair()
        if count == 0:
            raise BadInput("This PDF has no pages, or its list of them is damaged.", "empty_file")
        warnings = (_REPAIRED,) if self.document.is_repaired else ()
        return SourceInfo(
            kind=SourceKind.PDF,
            page_count=count,
            bookmarks=self._bookmarks(),
            properties=self._properties(),
            warnings=warnings,
        )

    def _properties(self) -> Properties:
        said = (self.document.metadata or {}).get
        return Properties(
            title=said("title"), author=said("author"), created=said("creationDate"), modified=said("modDate")
        )

    def _has_content(self, count: int) -> bool:
        """Repair can leave a list of pages with nothing on any of them."""
        for index in range(count):
            try:
                if self.document[index].read_contents().strip():
                    return True
            except FAULTS:
                continue
        return False

    def _bookmarks(self) -> tuple[Bookmark, ...]:
        try:
            outline = self.document.get_toc()
        except FAULTS:
            return ()  # The pages can be read without them.
        return tuple(
            Bookmark(level=level, title=" ".join(title.encode(errors="ignore").decode().split()), page=page)
            for level, title, page in outline
            if page >= 1
        )


def _drawn(renderer: PdfRenderer, layer: TextLayer) -> Image.Image | PdfRenderer:
    """A page with no text of its own is read from all its pixels. An overview first would decode its scan twice."""
    if all(Trait.HIDDEN in line.traits for line in layer.lines):
        return renderer.render((0, 0, *renderer.size))
    _ = renderer.overview
    return renderer


def _is_damaged() -> bool:
    """Whether MuPDF has complained of lost content. It finds a broken image only when it draws it."""
    complaints = pymupdf.TOOLS.mupdf_warnings(reset=False)
    return any(sign in complaints for sign in _SIGNS_OF_LOSS)


def _beyond_repair() -> BadInput:
    return BadInput("This PDF is damaged or cut short, and cannot be repaired.", "damaged_file")
