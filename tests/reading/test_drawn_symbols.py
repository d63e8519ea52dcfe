"""Icons that carry meaning are read or get a warning, and the others leave no trace."""

import pytest

from tests.support.layers import BASELINE, texts_of, typeset
from tests.support.reading import codes, typed
from tests.support.sheet import LEFT, texts

TICK = [[(0, 5), (3, 8), (10, 1)]]
CROSS = [[(1, 1), (9, 9)], [(1, 9), (9, 1)]]
ARROW_DOWN = [[(5, 0), (5, 9)], [(1, 5), (5, 9), (9, 5)]]
TRIANGLE_UP = [[(0, 9), (4.5, 2), (9, 9), (0, 9)]]
COLUMNS = (LEFT, 250, 400)


def icon(page, paths, left, baseline, **style):
    """In a square of 10 points."""
    for path in paths:
        page.draw_polyline([(left + x, baseline - 9 + y) for x, y in path], **{"width": 1.2, **style})


def plain(page, paths, left, baseline):
    icon(page, paths, left, baseline, color=(0, 0.5, 0))


def on_a_disc(page, paths, left, baseline):
    page.draw_circle((left + 5, baseline - 4), 6.5, color=None, fill=(0, 0.5, 0))
    smaller = [[(2 + 0.6 * x, 2 + 0.6 * y) for x, y in path] for path in paths]
    icon(page, smaller, left, baseline, color=(1, 1, 1))


def dot(page, paths, left, baseline):
    page.draw_circle((left + 5, baseline - 4), 4, color=None, fill=(0.8, 0, 0))


def plans(sheet, draw):
    """A table whose middle rows have icons and no text. Without `draw` they are empty."""
    sheet.rule()
    for row in [("Feature", "Basic", "Team"), ("Price", "9", "29"), ("Audit log",), ("Exports",), ("Users", "1", "5")]:
        sheet.line(*row, at=COLUMNS, pitch=20)
        sheet.rule()
        if draw and len(row) == 1:
            draw(sheet.page, CROSS, COLUMNS[1], sheet.y - 5)
            draw(sheet.page, TICK, COLUMNS[2], sheet.y - 5)


@pytest.mark.parametrize("draw", [plain, on_a_disc])
def test_drawn_ticks_and_crosses_fill_their_cells(sheet, result, draw):
    plans(sheet, draw)
    assert texts(read := result())[2:4] == [["Audit log", "✗", "✓"], ["Exports", "✗", "✓"]]
    assert codes(read) == []


def test_a_crossed_item_is_not_joined_to_the_ticked_one_above(sheet, result):
    for paths, text in [(TICK, "Unlimited users"), (CROSS, "Phone support"), (TICK, "Exports")]:
        plain(sheet.page, paths, LEFT, sheet.y + 9)
        sheet.line(text, at=[LEFT + 15], pitch=13)
    assert "✗ Phone support" in [text for _, text in typed(result())]


@pytest.mark.parametrize(
    ("paths", "style", "text", "read"),
    [
        (TRIANGLE_UP, {"color": None, "fill": (0, 0.5, 0)}, "4.2% in May", "▲ 4.2% in May"),
        (ARROW_DOWN, {}, "$30 in May", "↓ $30 in May"),
        (TRIANGLE_UP, {"color": None, "fill": (0, 0.5, 0)}, "Back to the top", "Back to the top"),
        (CROSS, {}, "Series two", "Series two"),
    ],
    ids=["rise", "fall", "bullet", "marker"],
)
def test_a_drawing_before_text_is_read_only_where_its_meaning_is_clear(paths, style, text, read):
    def draw(page):
        icon(page, paths, 72, BASELINE, **style)
        typeset(page, text, left=86)

    assert texts_of(draw) == [read]


@pytest.mark.parametrize(("draw", "warnings"), [(dot, ["unread_ink"]), (None, [])])
def test_a_table_has_a_warning_if_its_empty_cells_hold_other_drawings(sheet, result, draw, warnings):
    plans(sheet, draw)
    assert texts(read := result())[2] == ["Audit log", "", ""]
    assert codes(read) == warnings
