"""The properties of a web page's styles that docvortex does not give, such as whether an element starts a line."""

import re
from contextlib import suppress
from functools import lru_cache

import cssselect2
import tinycss2

from pagemill.office.package import Element

Properties = dict[str, str]

_USED = {"display", "float", "white-space", "font-family", "list-style", "vertical-align"}
_SEARCHING = re.compile(r"~(?!=)|-of-type|:has\(| of ")
"""Selectors that look through an element's siblings. On a long table their time grows with the square of its rows."""


class Rules:
    """Those that hold for every screen."""

    def __init__(self, root: Element) -> None:
        selectors = [pair for style in root.iter("style") for pair in _selectors(style.text or "")]
        matcher = cssselect2.Matcher()
        for selector, properties in selectors:
            matcher.add_selector(selector, properties)
        self._found: dict[Element, Properties] = {}
        for each in cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if selectors else ():
            if found := {name: value for *_, properties in matcher.match(each) for name, value in properties.items()}:
                self._found[each.etree_element] = found

    def of(self, element: Element) -> Properties:
        """Its own, in lower case, without what it inherits."""
        return self._found.get(element, {}) | _properties(element.get("style", ""))


def _selectors(css: str) -> list[tuple[cssselect2.compiler.CompiledSelector, Properties]]:
    found = []
    for rule in tinycss2.parse_stylesheet(css):
        if rule.type != "qualified-rule" or _SEARCHING.search(tinycss2.serialize(rule.prelude)):
            continue
        if properties := _properties(tinycss2.serialize(rule.content)):
            with suppress(cssselect2.SelectorError):  # A browser skips such a rule too.
                selectors = cssselect2.compile_selector_list(rule.prelude)
                found += [(selector, properties) for selector in selectors if not selector.pseudo_element]
    return found


@lru_cache(maxsize=1024)
def _properties(declarations: str) -> Properties:
    return {
        name: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_blocks_contents(declarations)
        if each.type == "declaration" and (name := each.lower_name.removesuffix("-type")) in _USED
    }
