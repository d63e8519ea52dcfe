"""`pagemill parse` with no service."""

import json
import os
import re
import signal

import pytest

from pagemill.errors import BadInput
from pagemill_cli.batch.formats import Formats
from pagemill_cli.batch.parser import Request
from pagemill_cli.batch.start import run_batch
from tests.support.commands import alive, pagemill, running
from tests.support.pdfs import page_text, text_pdf
from tests.support.processes import ROOT, until

SAMPLE = ROOT / "samples/sample.pdf"


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["missing.pdf"], {}, "missing.pdf: there is no such file or folder."),
        ([SAMPLE, "--pages", "3-1"], {}, "pages: '3-1' runs backwards. Write 1-3."),
        ([SAMPLE, "--mode", "vlm"], {}, "Mode vlm needs a model, and no NVIDIA GPU was found."),
        ([SAMPLE], {"page_timeout": "soon"}, "PAGEMILL_PAGE_TIMEOUT: "),
    ],
)
def test_a_mistake_is_one_line(tmp_path, arguments, settings, message):
    run = pagemill("parse", *arguments, "-o", tmp_path / "out", **settings)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert run.stderr.startswith(f"error: {message}")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_bad_files_are_listed_at_the_end_and_the_rest_is_parsed(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    text_pdf(inputs / "good.pdf", 3, password="right")
    text_pdf(inputs / "locked.pdf", password="other")
    (inputs / "junk.pdf").write_text("not a document")
    run = pagemill("parse", inputs, "-o", tmp_path / "out", "--password", "right", "--pages", "2-")

    assert run.returncode == 1
    heading, junk, locked = run.stderr.splitlines()[-3:]
    assert heading == "2 files failed:"
    assert "junk.pdf: " in junk
    assert "locked.pdf: " in locked
    assert "password" in locked
    document = json.loads((tmp_path / "out/good/good.json").read_text())
    assert [page["number"] for page in document["pages"]] == [2, 3]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["good"]


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_an_interrupted_document_goes_on_from_the_pages_that_were_read(tmp_path, stop):
    pages, out = 80 * os.cpu_count(), tmp_path / "out"  # Enough that many are unread when progress is first shown.
    arguments = ("parse", text_pdf(tmp_path / "long.pdf", pages), "-o", out, "--keep-headers")
    with running(tmp_path / "log", *arguments, TTY_COMPATIBLE=1, TERM="xterm") as run:
        run.wait_for(lambda: re.search(r"━.* 0/1 files, \d+ pages?, [\d.]+ pages/s, .* left", run.output))
        children = run.descendants()
        (os.killpg if stop == signal.SIGINT else os.kill)(run.process.pid, stop)
        assert run.process.wait(60) == (130 if stop == signal.SIGINT else -stop)
        until(lambda: not alive(children), 30)
        assert "Traceback" not in run.output
    kept = len(list(out.rglob("*.page")))

    assert 0 < kept < pages
    assert f"({pages - kept:,} pages in" in pagemill(*arguments).stderr
    markdown = (out / "long/long.md").read_text()
    assert all(markdown.count(page_text(number)) == 1 for number in range(1, pages + 1))
    assert not (out / ".pagemill").exists()


@pytest.mark.slow
def test_a_process_that_is_killed_costs_only_its_page_which_the_next_run_reads(tmp_path):
    pages, out = 20 * os.cpu_count(), tmp_path / "out"
    arguments = ("parse", text_pdf(tmp_path / "long.pdf", pages), "-o", out)
    with running(tmp_path / "log", *arguments) as run:
        run.wait_for(lambda: any(out.rglob("*.page")))
        busiest = max(run.descendants(), key=lambda child: child.cpu_times().user)
        busiest.kill()
        assert run.process.wait(200) == 1
        assert "1 page failed" in run.output
    assert "(1 page in" in pagemill(*arguments).stderr


@pytest.mark.slow
def test_a_stage_past_its_deadline_fails_its_file(tmp_path):
    run = pagemill("parse", SAMPLE, "-o", tmp_path, page_timeout=0.01)
    assert run.returncode == 1
    assert "not done within 0.01 seconds" in run.stderr


@pytest.mark.parametrize("output", ["report.md", "-", "gs://bucket/out"])
def test_an_output_that_is_not_meant_as_a_folder_is_refused(tmp_path, monkeypatch, output):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match="the output is a folder"):
        run_batch([str(SAMPLE)], output, Request(), Formats(), server=None, in_flight=1, force=False)
    assert not any(tmp_path.iterdir())
