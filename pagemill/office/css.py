"""The properties of a web page's styles that docvortex does not give, such as whether an element starts a line."""

import re
from collections import defaultdict
from dataclasses import dataclass

from pagemill.office.package import Element

Properties = dict[str, str]

_DECLARATION = re.compile(
    r"(?:^|;)\s*(display|float|white-space|font-family|list-style|vertical-align)(?:-type)?\s*:([^;!]+)"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->", re.DOTALL)
_SELECTOR = re.compile(r"[\w\s.#>-]+")
_NAME = re.compile(r"[.#]?[\w-]+")


@dataclass(frozen=True)
class _Rule:
    priority: tuple[int, int, int, int]
    """How many ids, classes and steps its selector has, and its place in the page."""
    steps: list[set[str]]
    """The names that the element must have, and then those of its ancestors, from the inside."""
    properties: Properties

    def applies_to(self, element: Element, names: set[str]) -> bool:
        ancestors = map(_names, element.iterancestors())
        return self.steps[0] <= names and all(any(step <= each for each in ancestors) for step in self.steps[1:])


class Rules:
    """Those that select by tag, class, id and ancestor, and that hold for every screen."""

    def __init__(self, css: str) -> None:
        self._by_name: dict[str, list[_Rule]] = defaultdict(list)
        depth, selectors = 0, ""
        for place, (text, brace) in enumerate(re.findall(r"([^{}]*)([{}]|$)", _COMMENT.sub("", css))):
            if brace == "{":
                depth, selectors = depth + 1, text.rpartition(";")[2] if not depth else ""
            else:
                depth = max(depth - 1, 0)
                self._add(selectors, _properties(text), place)
                selectors = ""

    def _add(self, selectors: str, properties: Properties, place: int) -> None:
        for selector in filter(_SELECTOR.fullmatch, selectors.lower().split(",")):
            steps = [set(_NAME.findall(step)) for step in reversed(selector.replace(">", " ").split())]
            if properties and steps and steps[0]:
                priority = selector.count("#"), selector.count("."), len(steps), place
                self._by_name[min(steps[0])].append(_Rule(priority, steps, properties))

    def of(self, element: Element) -> Properties:
        """Its own, in lower case, without what it inherits."""
        found: Properties = {}
        names = _names(element) if self._by_name else set()
        rules = (rule for name in names for rule in self._by_name.get(name, ()) if rule.applies_to(element, names))
        for rule in sorted(rules, key=lambda rule: rule.priority):
            found |= rule.properties
        return found | _properties(element.get("style", ""))


def _properties(declarations: str) -> Properties:
    return {name: value.strip() for name, value in _DECLARATION.findall(declarations.lower())}


def _names(element: Element) -> set[str]:
    classes = element.get("class", "").lower().split()
    return {str(element.tag), f"#{element.get('id', '').lower()}", *(f".{name}" for name in classes)}
