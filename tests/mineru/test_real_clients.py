"""Other projects' own code, unchanged, against a real service.

MinerU 4's client always runs. The others are larger downloads, and run if ALL_MINERU_CLIENTS is set.
"""

import json
import os

import pytest

from tests.support.mineru import word_file
from tests.support.mineru_clients import CLIENTS, RealClient

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
on_request = pytest.mark.skipif(not os.environ.get("ALL_MINERU_CLIENTS"), reason="set ALL_MINERU_CLIENTS=1")


def printed(run):
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


def use_mineru4(url, key, path, folder, page_range=""):
    return RealClient("mineru4").run("python", CLIENTS / "use_mineru4.py", url, key, path, page_range, cwd=folder)


def test_mineru_4_parses_a_pdf(deployment, report, tmp_path):
    result = printed(use_mineru4(deployment.url, "alices-secret", report, tmp_path, "r2-r1"))
    assert (result["pages"], result["seen"][-1]) == ([1, 2], "completed")
    for part in ("sheet 2", "| Barley | 85 | 3.20 |", "Figure 1: The sun over the hill."):
        assert part in result["markdown"]
    [picture] = (tmp_path / "out/images").iterdir()
    assert f"](images/{picture.name})" in (tmp_path / "out/markdown.md").read_text()


def test_mineru_4_parses_a_word_file_with_no_key(deployment, tmp_path):
    result = printed(use_mineru4(deployment.url, "", word_file(tmp_path / "memo.docx"), tmp_path))
    assert result["markdown"].startswith("# The mill\n")
    assert "](data:image/" in result["markdown"]


def test_mineru_4_reports_our_errors(deployment, report, junk, tmp_path):
    assert "[invalid_api_key]" in use_mineru4(deployment.url, "wrong", report, tmp_path).stderr
    assert "[unsupported_file]" in use_mineru4(deployment.url, "alices-secret", junk, tmp_path).stderr


@on_request
@pytest.mark.parametrize(
    ("options", "folder"),
    [((), "hybrid_auto"), (("-b", "pipeline"), "auto"), (("--client-side-output-generation", "true"), "hybrid_auto")],
)
def test_mineru_3_s_command_line(deployment, report, tmp_path, options, folder):
    (inputs := tmp_path / "in").mkdir()
    (inputs / report.name).write_bytes(report.read_bytes())
    word_file(inputs / "memo.docx")
    arguments = ("-p", inputs, "-o", "out", "--api-url", deployment.url, "-s", 1, *options)
    run = RealClient("mineru3").run("mineru", *arguments, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    out = tmp_path / "out/report" / folder
    markdown = (out / "report.md").read_text()
    assert ("sheet 1" in markdown, "sheet 2" in markdown, "Barley" in markdown) == (False, True, True)
    [picture] = (out / "images").iterdir()
    assert f"images/{picture.name}" in markdown
    # It draws this by itself, from our middle.json and our copy of the original.
    assert (out / "report_layout.pdf").exists(), run.stderr
    assert "# The mill" in (tmp_path / "out/memo/office/memo.md").read_text()


@on_request
def test_lightrag(deployment, report, tmp_path):
    variables = {"MINERU_API_MODE": "local", "MINERU_LOCAL_ENDPOINT": deployment.url}
    run = RealClient("lightrag").run("python", CLIENTS / "use_lightrag.py", report, cwd=tmp_path, **variables)
    blocks = printed(run)["blocks"]
    assert "sheet 3" in " ".join(block["content_template"] for block in blocks)
    [table] = [table for block in blocks for table in block["tables"]]
    assert "Barley" in json.dumps(table)
    [drawing] = [drawing for block in blocks for drawing in block["drawings"]]
    assert drawing["caption"] == "Figure 1: The sun over the hill."
    assert (tmp_path / "raw" / drawing["asset_ref"]).exists()


@on_request
def test_open_webui(deployment, report, tmp_path):
    script = CLIENTS / "use_open_webui.py"
    run = RealClient("open_webui").run("python", script, deployment.url, "alices-secret", report, cwd=tmp_path)
    newer, older = printed(run)
    assert (newer["tier"], older["backend"]) == ("standard", "hybrid-engine")
    for document in (newer, older):
        assert ("sheet 1" in document["text"], "Barley" in document["text"]) == (True, True)
    assert "base64" not in newer["text"]
