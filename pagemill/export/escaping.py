"""Keeping a document's text from being read as Markdown, with no more backslashes than that takes."""

import re
from collections.abc import Sequence

from pagemill.export.inline import Span

_OPENS_TAG = r"<(?=[A-Za-z/!?]|[^\s<>]{0,64}@|$)"
_ENTITY = r"&(?=#?\w{1,32};)"
_ALWAYS = re.compile(rf"\\(?=[!-/:-@\[-`{{-~\n]|$)|`|(?<=\])\(|{_OPENS_TAG}|{_ENTITY}")
# Entities, because some renderers do not take a backslash before these two.
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
# For each character that works in pairs: a run that could open, and one that could close.
_PAIRS = {
    "*": (re.compile(r"(?<!\*)\*++(?!\s)"), re.compile(r"(?<![\s*])\*")),
    "~": (re.compile(r"(?<!~)~++(?!\s)"), re.compile(r"(?<![\s~])~")),
    "_": (re.compile(r"(?<!\w)_++(?!\s)"), re.compile(r"(?<![\s_])_++(?!\w)")),
    "$": (re.compile(r"\$(?!\s)"), re.compile(r"(?<!\s)\$(?!\d)")),
}
_OPENS_BLOCK = re.compile(
    r"^(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|~~~|=+[ \t]*$|(?:[*_][ \t]*){3,}$|(?=.*-)[-|: \t]+$)", re.MULTILINE
)
_OPENS_NUMBERED_LIST = re.compile(r"^(\d{1,9})(?=[.)](?:\s|$))", re.MULTILINE | re.ASCII)
_LINK_DEFINITION = re.compile(r"\[(?:[^\\\]]|\\.)*\]:", re.DOTALL)
_LIVE_IN_LATEX = re.compile(rf"{_OPENS_TAG}|\](?=\()")


def inline(spans: Sequence[Span]) -> str:
    """Markdown for the inside of a line, such as a heading or a cell."""
    plain = "".join(f"${span.text}$" if span.math else f"[{span.text}]" if span.url else span.text for span in spans)
    paired = "".join(character for character in _PAIRS if character in plain and _could_pair(character, plain))
    pieces: list[str] = []
    for span in spans:
        if span.math:
            pieces.append(f"${latex(span.text)}$")
        elif span.url:
            if pieces and pieces[-1].endswith("!"):
                pieces[-1] = pieces[-1][:-1] + r"\!"
            address = re.sub(_ENTITY, "&amp;", span.url).replace("(", "%28").replace(")", "%29")
            pieces.append(f"[{escape(span.text, paired + '[]')}]({address})")
        else:
            pieces.append(escape(span.text, paired))
    return "".join(pieces)


def paragraph(spans: Sequence[Span]) -> str:
    """Markdown that stays one paragraph, however its lines begin."""
    text = _OPENS_NUMBERED_LIST.sub(r"\1\\", _OPENS_BLOCK.sub(r"\\", inline(spans)))
    return ("\\" if _LINK_DEFINITION.match(text) else "") + text.replace("\n", "  \n")


def escape(text: str, characters: str) -> str:
    """Escape what is never safe, and each of `characters`."""
    text = _ALWAYS.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), text)
    for character in characters:
        # An underscore inside a word is never emphasis.
        pattern = r"(?<![^\W_])_|_(?![^\W_])" if character == "_" else re.escape(character)
        text = re.sub(pattern, r"\\\g<0>", text)
    return text


def latex(source: str) -> str:
    """LaTeX on one line, harmless even to a renderer that knows no maths and so reads it as Markdown.

    A backslash would change the formula, so tags and links are broken by a space, which LaTeX ignores.
    """
    # A bare $ would end the formula, a bare % would hide the rest of it, and a last backslash would take its $.
    source = re.sub(r"(\\.)|[$%]|\\$", lambda m: m[1] or _LITERAL[m[0]], " ".join(source.split()))
    return _LIVE_IN_LATEX.sub(r"\g<0> ", source).rstrip()


_LITERAL = {"$": r"\$", "%": r"\%", "\\": r"\ {}"}


def _could_pair(character: str, text: str) -> bool:
    opener, closer = _PAIRS[character]
    opening = opener.search(text)
    return bool(opening and closer.search(text, opening.end()))
