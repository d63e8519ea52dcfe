"""What the subprocesses that open uploads run. It imports little, so that they start quickly."""

from pathlib import Path

from pagemill.sources import open_source


def load_pdf_library() -> None:
    import pagemill.sources.pdf  # noqa: F401


def preview(path: Path, password: str | None, number: int, longest_edge: int, rotation: int) -> bytes:
    with open_source(path, password) as source:
        return source.preview(number, longest_edge, rotation)
