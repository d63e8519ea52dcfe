"""Writes settings.md, and the chart's list of names, from the settings classes. Run: python docs/make_settings.py"""

import json
from enum import Enum
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from pagemill_cli.catalogue import CLIENT_VARIABLES, SECTIONS, variable

PAGE = Path(__file__).with_name("settings.md")
CHART_LIST = Path(__file__).parents[1] / "helm/pagemill/files/settings.txt"
INTRODUCTION = """\
# Settings

Every setting is an environment variable. White space around a value is ignored, an empty one counts as unset, and times
are in seconds. `pagemill doctor` checks the values, and both it and `serve` point out names that are misspelt.
S3 takes the usual `AWS_*` variables.

This page is written by `python docs/make_settings.py`, from the settings' docstrings.
"""


def default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    if value is None or value in ("", (), [], {}):
        return ""
    if isinstance(value, Path):
        value = Path("~", value.relative_to(Path.home())) if value.is_relative_to(Path.home()) else value
    elif isinstance(value, bool):
        value = json.dumps(value)
    return f"`{value}`"


def choices(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    return [choice for part in get_args(annotation) for choice in choices(part)]


def meaning(name: str, field: FieldInfo) -> str:
    if not field.description:
        raise ValueError(f"The setting {name} needs a docstring.")
    listed = ", ".join(f"`{choice}`" for choice in choices(field.annotation))
    return " ".join(field.description.split()).replace("|", r"\|") + (f" One of {listed}." if listed else "")


def table(title: str, rows: list[tuple[str, str, str]]) -> str:
    lines = (f"| `{name}` | {value} | {text} |\n" for name, value, text in rows)
    return f"\n## {title}\n\n| Variable | Default | Meaning |\n|---|---|---|\n{''.join(lines)}"


def render() -> str:
    page, seen = INTRODUCTION, set()
    for title, section in SECTIONS.items():
        fields = {name: field for name, field in section.model_fields.items() if name not in seen}
        seen.update(fields)
        page += table(title, [(variable(name), default(field), meaning(name, field)) for name, field in fields.items()])
    return page + table("Clients", [(name, "", text) for name, text in CLIENT_VARIABLES.items()])


if __name__ == "__main__":
    PAGE.write_text(render())
    names = sorted({name for section in SECTIONS.values() for name in section.model_fields})
    CHART_LIST.write_text("".join(f"{name}\n" for name in names))
