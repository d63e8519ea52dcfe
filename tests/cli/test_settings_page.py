"""docs/settings.md lists every setting as it is."""

import re
import runpy

from pagemill_cli.catalogue import variables
from tests.support.processes import ROOT

PACKAGES = ("pagemill", "queue", "api", "cpu_worker", "gpu_worker", "cli")


def test_the_page_is_current():
    rendered = runpy.run_path(ROOT / "docs/make_settings.py")["render"]()
    assert (ROOT / "docs/settings.md").read_text() == rendered, "Run: python docs/make_settings.py"


def test_every_variable_that_the_code_or_the_docs_name_is_a_setting():
    files = [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        *(f for name in PACKAGES for f in (ROOT / name).rglob("*.py")),
    ]
    named = {name: file.name for file in files for name in re.findall(r"PAGEMILL_\w+", file.read_text())}
    assert {name: named[name] for name in named.keys() - variables()} == {}
