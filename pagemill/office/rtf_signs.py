"""Rewriting the signs of an RTF file that docvortex would misread: those of symbol fonts, and shifted digits."""

import re

from pagemill.office.symbols import in_unicode, is_symbol_font

_FONT = re.compile(rb"\{(?:\\[a-z]+)*\\f(\d+)(?:\\[a-z]+-?\d* ?| |\{[^{}]*})*+([^\\{};]+)")
_TOKEN = re.compile(
    rb"\\u(?P<code>-?\d+) ?(?:\\'[0-9a-fA-F]{2}|\?)|\\(?P<word>[a-z]+)(?P<number>-?\d*) ?|\\'(?P<hex>[0-9a-fA-F]{2})"
    rb"|\\.|[{}]|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_NOT_TEXT = (rb"\*", b"fonttbl", b"stylesheet", b"pict", b"listtext", b"pntext")
_SYMBOL_FIELD = re.compile(rb'\{\\field[^{}]*\{\\\*\\fldinst[^}]{0,200}?SYMBOL (\d{2,3}) \\\\f "?([\w ]+)')
"""Word stores an inserted symbol as a field with no result."""
_SHIFTED = re.compile(rb"(?<!\\)\\(up|dn)(?:[6-9]|[1-9]\d)(?=(?:\\[a-z]+\d*\s*)*+ ?[^\\{}]{1,3}})")
"""Up to three characters that are moved by three points or more."""


def with_signs_rewritten(data: bytes) -> bytes:
    fonts = {number: name.decode("latin-1").strip() for number, name in reversed(_FONT.findall(data))}
    fonts = {number: name for number, name in fonts.items() if is_symbol_font(name)}
    if fonts and rb"\bin" not in data:
        data = _translated(data, fonts)
    data = _SYMBOL_FIELD.sub(
        lambda field: _escaped(in_unicode(chr(int(field[1])), field[2].decode().strip())) + field[0], data
    )
    return _SHIFTED.sub(lambda shift: rb"\super" if shift[1] == b"up" else rb"\sub", data)


def _translated(data: bytes, fonts: dict[bytes, str]) -> bytes:
    groups: list[tuple[str | None, bool]] = [(None, True)]
    """For each open one, its symbol font, and whether it holds the document's text."""

    def rewrite(token: re.Match[bytes]) -> bytes:
        font, is_text = groups[-1]
        if token[0] == b"{":
            groups.append(groups[-1])
        elif token[0] == b"}" and len(groups) > 1:
            groups.pop()
        elif token["word"] in (b"f", b"plain"):
            groups[-1] = fonts.get(token["number"]), is_text
        elif (token["word"] or token[0]) in _NOT_TEXT:
            groups[-1] = font, False
        elif font and is_text and (text := _characters(token)) != (signs := in_unicode(text, font)):
            return _escaped(signs)
        return token[0]

    return _TOKEN.sub(rewrite, data)


def _characters(token: re.Match[bytes]) -> str:
    if token["code"]:
        return chr(int(token["code"]) % 0x10000)
    return chr(int(token["hex"], 16)) if token["hex"] else (token["text"] or b"").decode("latin-1")


def _escaped(text: str) -> bytes:
    units = memoryview(text.encode("utf-16")).cast("h")[1:]
    return rb"{\uc0%s}" % b"".join(rb"\u%d " % unit for unit in units)
