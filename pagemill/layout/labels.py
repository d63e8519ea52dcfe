"""Which text is a figure's labels, kept only as its description, and which is to be read by itself."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby
from statistics import median

from pagemill.blocks import BlockType
from pagemill.layout.nearby import Nearby, clusters, extent
from pagemill.layout.region import Region
from pagemill.text.joining import width_in_ems
from pagemill.text.line import Line, length, row_text, rows, usual_size
from pagemill.text.patterns import BULLET, CAPTION_LABEL, NOTE_LABEL, SENTENCE_END

_LABEL_LENGTH = 40
"""In characters, as is the length of a scrap: a tick's number or a panel's letter."""
_SCRAP_LENGTH = 6
_NEVER_SCRAPS = (BlockType.HEADING, BlockType.HEADER, BlockType.FOOTER)
_PROSE_ROW = 12
"""In ems: rows of prose are longer than this, and few labels are."""
_BANNER_PADDING = 3
"""In ems of the body, above and below together. What is taller may be a picture with a title on it."""
_MUCH_TEXT = 200
"""In characters. A figure with more in its labels may well be a table, a form or a slide."""


def is_body_text(region: Region) -> bool:
    return region.type in (BlockType.CAPTION, BlockType.TABLE) or length(region.lines) >= _LABEL_LENGTH


def is_title(region: Region, em: float) -> bool:
    return region.type is BlockType.HEADING and region.size > 1.1 * em and sum(map(str.isalpha, region.text)) > 3


def _is_banner(figure: Region, text: Region, em: float) -> bool:
    """A band of colour behind a heading."""
    is_heading = text.type is BlockType.HEADING and not figure.lines
    return is_heading and figure.rect.height < text.rect.height + _BANNER_PADDING * em


def share_labels(figures: list[Region], others: Sequence[Region], undrawn: Sequence[Region], em: float) -> list[Region]:
    """All the regions. `undrawn` are those that the network took for figures, and that have no drawing."""
    texts = Nearby(others)
    figures = [each for each in figures if not any(_is_banner(each, text, em) for text in texts.inside(each.rect))]
    nearby = Nearby(figures)
    apart = [guess for guess in undrawn if not _join_as_legend(guess, nearby, em)]
    loose = [guess.part(lines, BlockType.TEXT) for guess in apart for lines in clusters(guess.lines)]
    for region in loose:
        region.doubt()
    nearby = Nearby(figures)
    text = [region for region in (*others, *loose) if not _join_as_label(region, nearby, em)]
    freed = [region for figure in figures for region in _free_text(figure, em)]
    for figure in figures:
        if length(figure.lines) > _MUCH_TEXT:
            figure.doubt()
    return [*figures, *text, *freed]


def _join_as_legend(guess: Region, figures: Nearby[Region], em: float) -> bool:
    """Labels in small type of one size, a little way from a figure."""
    near, sizes = figures.touching(guess.rect.grown(3 * em, 3 * em)), [line.size for line in guess.lines]
    if not near or guess.frame or max(sizes) > min(1.2 * min(sizes), 1.1 * em):
        return False
    near[0].absorb(guess)
    return True


def _join_as_label(region: Region, figures: Nearby[Region], em: float) -> bool:
    """A label lies inside its figure, or is a word or a number just outside."""
    near = figures.touching(region.rect.grown(2 * em, 2 * em))
    if not near or is_body_text(region) or is_title(region, em):
        return False
    is_scrap = region.is_prose and length(region.lines) <= _SCRAP_LENGTH and region.type not in _NEVER_SCRAPS
    for figure in near:
        if region.rect.share_in(figure.rect.grown(2 * em, 2 * em) if is_scrap else figure.rect) > 0.7:
            figure.absorb(region)
            return True
    return False


def _free_text(figure: Region, em: float) -> Iterator[Region]:
    """Take out the captions, paragraphs and lists that the network took for labels."""
    labels: list[Line] = []
    for cluster in clusters(figure.lines):
        printed = rows(cluster)
        kind, lines = BlockType.CAPTION, _caption_in(printed)
        if _is_prose([row_text(row) for row in printed]) and printed[0][0] not in lines:
            kind, lines = BlockType.TEXT, cluster
        freed = set(lines)
        labels += [line for line in cluster if line not in freed]
        if lines:
            region = figure.part(lines, kind)
            region.doubt()
            _crop(figure, lines, em)
            yield region
    figure.lines = labels


def _caption_in(printed: Sequence[list[Line]]) -> list[Line]:
    """From a row that begins as a caption or a note does, for as long as the type stays the same."""
    rest = dropwhile(lambda row: not (CAPTION_LABEL.match(row_text(row)) or NOTE_LABEL.match(row_text(row))), printed)
    lines: list[Line] = []
    for _, alike in groupby(rest, key=lambda row: (round(usual_size(row)), row[-1].traits)):
        lines += [line for row in alike for line in row]
        if not CAPTION_LABEL.fullmatch(row_text(lines)):  # "Figure 2." has its title in other type.
            break
    return lines


def _is_prose(texts: Sequence[str]) -> bool:
    """A legend may have bullets and long rows too, but its bullets are squares, and it has no sentences."""
    if median(map(width_in_ems, texts)) < _PROSE_ROW:
        return False
    if BULLET.match(texts[0]) and texts[0][0] not in "■□▪●◆":
        return True
    return len(texts) > 1 and bool(SENTENCE_END.search(texts[-1][-10:]))


def _crop(figure: Region, lines: Sequence[Line], em: float) -> None:
    """To leave out text that runs along its top or bottom."""
    rect, text, gap = figure.rect, extent(lines), 0.3 * usual_size(lines)
    is_caption_wide = text.width > 0.5 * rect.width or abs(text.x - rect.x) < em or len(rows(lines)) == 1
    if not is_caption_wide or rect.height < text.height + 2 * em:
        return
    if rect.y1 - text.y1 < em:
        figure.rect = rect._replace(y1=text.y0 - gap)
    elif text.y0 - rect.y0 < em:
        figure.rect = rect._replace(y0=text.y1 + gap)
