"""docs/settings.md lists every setting as it is, and values are taken as it says."""

import re
import runpy

from pagemill_cli.catalogue import variables
from pagemill_gpu.settings import GpuSettings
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


def test_a_line_end_left_on_a_value_is_no_part_of_it(monkeypatch, tmp_path):
    for name, value in {"DATA_DIR": f"{tmp_path}\r", "HUB": "modelscope\r", "LEAN": "false\n", "WEIGHTS": "\r"}.items():
        monkeypatch.setenv(f"PAGEMILL_{name}", value)
    settings = GpuSettings.load()
    assert (settings.data_dir, settings.hub, settings.lean, settings.weights) == (tmp_path, "modelscope", False, None)
