"""Finding figures by their ink. The layout network sees only text, so it knows a figure by its labels or not at all."""

from collections.abc import Sequence
from itertools import pairwise

from pagemill.blocks import BlockType
from pagemill.layout.frames import in_frames, is_closed, is_frame, outline
from pagemill.layout.ink import Ink
from pagemill.layout.labels import is_body_text, is_title, share_labels
from pagemill.layout.nearby import Nearby, extent, split_at_gaps
from pagemill.layout.region import Region
from pagemill.rect import Rect

_MOST_PATCHES = 300
"""Only the largest are looked at. The rest are specks, or lie inside these."""
_FILLED = 0.2
"""The share of a frame that drawings must span for it to be a figure's own."""
_LEAST_LINE, _FORMULA_HEIGHT, _TAB = 3, 4, 4
"""In ems: the length of a short formula, the height of a tall one, and the gap before its number."""


def with_figures(regions: Sequence[Region], ink: Ink, em: float) -> list[Region]:
    """`em` is the size of the body type. Text that has a box around it gets its `frame`."""
    guesses = [region for region in regions if region.type is BlockType.FIGURE]
    others = [region for region in regions if region.type is not BlockType.FIGURE]
    written = [rect.grown(0.2 * em, 0.2 * em) for region in others for rect in _written(region, em)]
    rest = ink.without([*written, *(line.rect for guess in guesses for line in guess.lines)])
    patches = sorted(rest.patches(), key=lambda rect: -rect.area)[:_MOST_PATCHES] if rest.extent.area else []
    boxes = _text_boxes(patches, regions, rest, em)
    closed = [box for box in boxes if is_closed(box, rest, em)]
    if boxes:
        rest = rest.without(rect for box in boxes for rect in outline(box, em))
        patches = [patch for patch in patches if patch not in boxes]

    # What the network took for a figure, but has nothing drawn in it, is text.
    tall = Nearby([Region(BlockType.FIGURE, patch) for patch in patches if patch.height > em])
    figures: list[Region] = []
    undrawn: list[Region] = []
    for guess in guesses:
        reach = guess.rect.grown(em, em)
        is_drawn = not guess.lines or (tall.touching(reach) and not rest.is_blank(reach))
        (figures if is_drawn else undrawn).append(guess)
    body = Nearby([region for region in others if is_body_text(region)])
    figures = _with_patches(figures, patches, rest, body, em)
    titles = Nearby([region for region in others if region.type in (BlockType.HEADING, BlockType.CAPTION)])
    figures = [part for figure in figures for part in _side_by_side(figure, titles, ink, em)]
    return in_frames(share_labels(figures, others, in_frames(undrawn, closed), em), closed)


def _written(region: Region, em: float) -> list[Rect]:
    """Where its own ink lies. A wide gap in text may hold the sides of two frames."""
    if region.is_prose:
        return [extent(strip) for strip in split_at_gaps(region.lines, 0, 2 * em)]
    return [region.rect, *(Rect(rule.start, rule.at, rule.end, rule.at) for rule in region.rules.level)]


def _text_boxes(patches: Sequence[Rect], regions: Sequence[Region], textless: Ink, em: float) -> list[Rect]:
    """The frames that hold text, but for those that hold only a drawing and its labels."""
    frames = [patch for patch in patches if is_frame(patch, textless, em)]
    if not frames:
        return []
    words = Nearby([line for region in regions for line in region.lines if any(map(str.isalpha, line.text))])
    frames = [frame for frame in frames if words.inside(frame)]
    prose = Nearby([r for r in regions if r.type is not BlockType.FIGURE and (is_body_text(r) or is_title(r, em))])
    drawings = [patch for patch in patches if patch not in frames and patch.height > em]

    def is_filled(frame: Rect) -> bool:
        inside = [patch for patch in drawings if patch.share_in(frame) > 0.9]
        return bool(inside) and Rect.around(inside).area > _FILLED * frame.area

    return [frame for frame in frames if prose.inside(frame) or not is_filled(frame)]


def _with_patches(
    figures: list[Region], patches: Sequence[Rect], textless: Ink, body: Nearby[Region], em: float
) -> list[Region]:
    """Each patch of ink joins a figure that it touches, or is one if it is large enough."""
    figures = _merged(figures, body, em)
    loose = [
        patch
        for patch in patches
        if not any(_merge(figure, Region(BlockType.FIGURE, patch), body, em) for figure in figures)
    ]
    if not any(min(patch.width, patch.height) > 0.7 * em for patch in loose):
        return _merged(figures, body, em)
    drawn = textless.without_rules()
    for patch in loose:
        part = Region(BlockType.FIGURE, patch)
        if not any(_merge(figure, part, body, em) for figure in figures):
            is_large = min(patch.width, patch.height) > 2 * em and patch.area > 12 * em**2
            # Rules and shading have no ink but their straight edges.
            if is_large and drawn.share(patch) > 0.002 and not _covered(patch, body) and not _is_soil(patch, drawn):
                figures.append(part)
    unread = _unread_lines(drawn.without(figure.rect.grown(em, em) for figure in figures), figures, em)
    figures += [Region(BlockType.FIGURE, rect) for rect in unread if not _covered(rect, body)]
    return _merged(figures, body, em)


def _merged(figures: Sequence[Region], body: Nearby[Region], em: float) -> list[Region]:
    merged: list[Region] = []
    for figure in sorted(figures, key=lambda region: -region.rect.area):
        if not any(_merge(larger, figure, body, em) for larger in merged[:_MOST_PATCHES]):
            merged.append(figure)
    return merged


def _merge(figure: Region, part: Region, body: Nearby[Region], em: float) -> bool:
    """Add a part that touches the figure, unless the figure would then cover more text."""
    if not part.rect.share_in(figure.rect.grown(em, em)):
        return False
    both = Rect.around((figure.rect, part.rect))
    if both != figure.rect and _covered(both, body) > _covered(figure.rect, body):
        return False
    figure.absorb(part)
    return True


def _covered(rect: Rect, body: Nearby[Region]) -> int:
    return sum(region.rect.share_in(rect) > 0.3 for region in body.touching(rect))


def _unread_lines(drawn: Ink, figures: Sequence[Region], em: float) -> list[Rect]:
    """Lines of the body that no text accounts for, such as a formula that is drawn, or that an old OCR layer skipped.

    A line goes on across a few ems of paper, as to an equation's number. It may begin with a low figure.
    """
    if drawn.extent.width < em:
        return []
    body = drawn.sheet.grown(0, -0.1 * drawn.sheet.height)
    pieces = [
        patch
        for patch in drawn.patches(reach=25)
        if body.holds(patch) and 0.7 * em < patch.height < 2 * em and patch.width > em and drawn.share(patch) > 0.08
    ]
    low = [figure.rect for figure in figures if figure.rect.height < _FORMULA_HEIGHT * em]
    lines = list(low)
    for piece in sorted(pieces):
        before = next((line for line in lines if line.grown(_TAB * em, 0).holds(piece._replace(x1=piece.x0))), None)
        lines = [*(line for line in lines if line != before), Rect.around((piece, before or piece))]
    return [line for line in lines if line not in low and line.width > _LEAST_LINE * em]


def _is_soil(patch: Rect, ink: Ink) -> bool:
    """The shadows and specks at the edge of a scan."""
    sheet = ink.sheet
    return patch.share_in(sheet.grown(-0.02 * sheet.width, -0.02 * sheet.height)) < 1 and (
        patch.area < 0.03 * sheet.area or min(patch.width / sheet.width, patch.height / sheet.height) < 0.08
    )


def _side_by_side(figure: Region, titles: Nearby[Region], ink: Ink, em: float) -> list[Region]:
    """Charts that each have a title above them, and blank paper between them, are figures of their own."""
    above = titles.touching(figure.rect._replace(y0=figure.rect.y0 - 6 * em, y1=figure.rect.y0))
    columns = [extent(strip) for strip in split_at_gaps(above, 0, em)]
    parts, rest = [], figure.rect
    for left, right in pairwise(columns):
        places = (right.x0 - step * em / 2 for step in range(int(2 * (right.x0 - left.x1) / em)))
        cuts = (x for x in places if rest.x0 < x - em and ink.is_blank(rest._replace(x0=x - em, x1=x)))
        if cut := next(cuts, None):
            parts.append(rest._replace(x1=cut - em))
            rest = rest._replace(x0=cut)
    if not parts:
        return [figure]
    shares = {rect: Region(BlockType.FIGURE, rect, score=figure.score) for rect in (*parts, rest)}
    for line in figure.lines:
        shares[max(shares, key=line.rect.shared_width)].lines.append(line)
    return list(shares.values())
