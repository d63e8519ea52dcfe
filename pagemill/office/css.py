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

    def applies_to(self, names: frozenset[str], *outer: frozenset[str]) -> bool:
        ancestors = iter(outer)
        return self.steps[0] <= names and all(any(step <= each for each in ancestors) for step in self.steps[1:])


class Rules:
    """Those that select by tag, class, id and ancestor, and that hold for every screen."""

    def __init__(self, css: str) -> None:
        self._by_name: dict[str, list[_Rule]] = defaultdict(list)
        self._known_names: set[str] = set()
        self._found: dict[tuple[frozenset[str], ...], Properties] = {}
        """By the names of an element and its ancestors, which are the same for most cells of a long table."""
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
                self._known_names.update(*steps)
                self._by_name[min(steps[0])].append(_Rule(priority, steps, properties))

    def of(self, element: Element) -> Properties:
        """Its own, in lower case, without what it inherits."""
        own = _properties(element.get("style", ""))
        if self._by_name.keys().isdisjoint(_names(element)):
            return own
        path = tuple(_names(each) & self._known_names for each in (element, *element.iterancestors()))
        if path not in self._found:
            rules = (rule for name in path[0] for rule in self._by_name.get(name, ()) if rule.applies_to(*path))
            in_order = sorted(rules, key=lambda rule: rule.priority)
            self._found[path] = {name: value for rule in in_order for name, value in rule.properties.items()}
        return self._found[path] | own


def _properties(declarations: str) -> Properties:
    return {name: value.strip() for name, value in _DECLARATION.findall(declarations.lower())}


def _names(element: Element) -> frozenset[str]:
    classes = element.get("class", "").lower().split()
    return frozenset({str(element.tag), f"#{element.get('id', '').lower()}", *(f".{name}" for name in classes)})
