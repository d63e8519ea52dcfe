"""Tables that run over several pages: whether two pieces are one table, and which rows each piece adds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pagemill.tables import Cell, Row, column_count, place_cells
from pagemill.text.joining import join_lines, width_in_ems

_MOST_HEADER_ROWS = 5
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*[a-zA-Z]?")
_AMOUNT = re.compile(r"\W*\d+(?:[., ]\d{3})*[.,]\d\d\W*")
"""A row with one of these is data, even the first row of a table."""


def rows_added(pieces: Sequence[list[Row]]) -> list[list[Row]]:
    """Each piece of one table, less the header that it repeats. A row that a page break cut goes to its first piece."""
    added = [list(pieces[0])]
    for piece in pieces[1:]:
        rows, before = _as_body(piece[_repeated_rows(pieces[0], piece) :]), next(filter(None, reversed(added)), [])
        if rows and before and _is_rest_of(before[-1], rows[0]):
            before[-1] = tuple(map(_with_rest, before[-1], rows.pop(0)))
        added.append(rows)
    return added


def header_rows(rows: Sequence[Row]) -> int:
    """How many rows head a table: the first, those that its cells reach into, and those marked as headers."""
    height = 1
    for index, row in enumerate(rows[:_MOST_HEADER_ROWS]):
        if index < height or (index == height and all(cell.header for cell in row)):
            height = max([height, *(index + cell.rowspan for cell in row)])
    return height if height < len(rows) else 0


def carries_on(first: list[Row], previous: list[Row], piece: list[Row], *, announced: bool, room_left: float) -> bool:
    """Whether `piece` reads as more of the table that began with `first` and got as far as `previous`.

    `announced` is for a piece that the document or the model calls a continuation. `room_left` is how much of its
    page `previous` left empty: the less the rows themselves show, the plainer it must be that the page ran out.
    """
    if not previous or not piece or column_count(previous) != column_count(piece):
        return False
    if _repeats_header(first, piece):
        rest = piece[_repeated_rows(first, piece) :]
        return len(rest) < 2 or not _are_years([cell.text for cell in rest[0]], rest[1:])
    if _looks_like_header(piece[0], piece[1:] or previous[1:]) or _is_like_header_of(first, piece[0]):
        return False
    if announced:
        return True
    above = _column_kinds(previous[header_rows(previous) if previous is first else 0 :])
    below = _column_kinds(piece[1:] or piece)
    if any((above[column] == "figure") != (below[column] == "figure") for column in above.keys() & below.keys()):
        return False
    if any(kind != "words" for kind in below.values()):
        return room_left < 0.5
    # Among words alone a header is not told by its content, so a first row that is marked as one is believed.
    return room_left < 0.2 and not any(cell.header for cell in piece[0])


def _is_rest_of(row: Row, rest: Row) -> bool:
    """It has no label and no figures, and takes up a sentence that `row` left unfinished."""
    if [cell.colspan for cell in row] != [cell.colspan for cell in rest] or any(cell.rowspan > 1 for cell in rest):
        return False
    pairs = [(above.text, below.text) for above, below in zip(row, rest, strict=True) if below.text]
    if (rest and rest[0].text) or any(not above or _kind(below) == "figure" for above, below in pairs):
        return False
    return any(
        " " in above and not above.endswith((".", "!", "?")) and below.partition(" ")[0].islower()
        for above, below in pairs
    )


def _with_rest(cell: Cell, rest: Cell) -> Cell:
    return replace(cell, text=join_lines([cell.text, rest.text])) if rest.text else cell


def _repeats_header(first: list[Row], piece: list[Row]) -> bool:
    return bool(_letters(piece[0])) and _repeated_rows(first, piece) >= max(header_rows(first), 1)


def _repeated_rows(first: list[Row], piece: list[Row]) -> int:
    """How many rows at the top of `piece` repeat the header of `first`. No cell reaches below them."""
    repeated = reach = 0
    header = header_rows(first)
    for index, (ours, theirs) in enumerate(zip(first[:_MOST_HEADER_ROWS], piece, strict=False)):
        if _letters(ours) != _letters(theirs) or any(_AMOUNT.fullmatch(c.text) and not c.header for c in ours):
            break
        # Below the header proper, an equal row is more header only if it is not data: data may well repeat.
        if index >= max(header, 1) and not _heads_columns(first, index):
            break
        reach = max([reach, *(index + cell.rowspan for cell in theirs)])
        if reach <= index + 1:
            repeated = index + 1
    return repeated


def _heads_columns(rows: list[Row], index: int) -> bool:
    """Whether a row names the columns under a wide cell, or stands as words over figures, as a row of units does."""
    return any(cell.colspan > 1 for cell in rows[index - 1]) or _looks_like_header(rows[index], rows[index + 1 :])


def _looks_like_header(row: Row, body: list[Row]) -> bool:
    kinds = _column_kinds(body)
    cells = [(cell.text, kinds.get(column, "words")) for _, column, cell in place_cells([row]) if cell.text]
    telling = [(text, kind) for text, kind in cells if kind != "words"]
    unlike = [text for text, kind in telling if _kind(text) not in (kind, None) and _kind(text) != "figure"]
    return 2 * len(unlike) > len(telling) or _are_years([text for text, _ in telling], body)


def _is_like_header_of(rows: list[Row], row: Row) -> bool:
    """It is that header with other dates or numbers: its cells have the form of the header's, and not of the body's."""
    forms: dict[tuple[int, str], set[int]] = {}
    for index, column, cell in place_cells([*rows, row]):
        forms.setdefault((column, re.sub(r"\d", "0", cell.text)), set()).add(index)
    alike = [found == {0, len(rows)} for (_, form), found in forms.items() if form and len(rows) in found]
    return len(rows) > 2 and 2 * sum(alike) >= len(alike) > 0


def _are_years(texts: list[str], body: list[Row]) -> bool:
    """Years that head columns of other figures."""

    def years(texts: list[str]) -> int:
        return sum(bool(re.fullmatch(r"(?:19|20)\d\d", text)) for text in texts)

    return years(texts) >= 2 and years([cell.text for cell in body[0]]) < 2


def _column_kinds(rows: Sequence[Row]) -> dict[int, str]:
    """The kind of content in each column where nearly all cells agree."""
    counts: dict[int, Counter[str]] = {}
    for _, column, cell in place_cells(rows):
        if cell.colspan == 1 and (kind := _kind(cell.text)):
            counts.setdefault(column, Counter())[kind] += 1
    usual = {column: count.most_common(1)[0] for column, count in counts.items()}
    return {column: kind for column, (kind, n) in usual.items() if n >= 0.75 * counts[column].total()}


def _kind(text: str) -> str | None:
    if len(text) < 40 and _FIGURE.fullmatch(text):
        return "figure"
    if not any(map(str.isalpha, text)) or text.lower() in ("n/a", "na", "n.a."):
        return None
    return "sentence" if width_in_ems(text) > 20 else "label" if any(map(str.isdigit, text)) else "words"


def _letters(row: Row) -> list[str]:
    return [letters for cell in row if (letters := "".join(cell.text.casefold().split()))]


def _as_body(rows: list[Row]) -> list[Row]:
    """A reader that sees one page marks its first row as a header, which in a later piece it is not."""
    if rows and all(cell.header for cell in rows[0]):
        return [tuple(replace(cell, header=False) for cell in rows[0]), *rows[1:]]
    return rows
