"""Tables that run over several pages."""

from collections.abc import Sequence

from pagemill.tables import Row


def join_tables(pieces: Sequence[list[Row]]) -> list[Row]:
    return [row for piece in pieces for row in piece]
