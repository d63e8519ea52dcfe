"""The formats that a result comes in."""

from enum import StrEnum


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"
    HTML = "html"
    DOCX = "docx"
    CHUNKS = "chunks"
    ZIP = "zip"

    @property
    def media_type(self) -> str:
        return _FILES[self][1]

    @property
    def suffix(self) -> str:
        """With its dot."""
        return _FILES[self][0]


_FILES = {
    Format.MARKDOWN: (".md", "text/markdown; charset=utf-8"),
    Format.JSON: (".json", "application/json"),
    Format.HTML: (".html", "text/html; charset=utf-8"),
    Format.DOCX: (".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    Format.CHUNKS: (".jsonl", "application/x-ndjson"),
    Format.ZIP: (".zip", "application/zip"),
}
