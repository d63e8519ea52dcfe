"""The commands and the client against one real `pagemill serve`, whose model is the fake engine."""

import json
import os
import re
import signal

import pytest

from pagemill import Client, PagemillError
from tests.support import pdfs
from tests.support.commands import FAKE_MODEL, pagemill, running, serving
from tests.support.fake_engine import Controls
from tests.support.marked import marked_pdf, markers_in
from tests.support.processes import ROOT, free_port

KEY = "a-key-only-for-tests"
SAMPLE = ROOT / "samples/sample.pdf"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    settings = {**FAKE_MODEL, "api_keys": f"tester:{KEY}", "result_cache": False, "max_attempts": 1, "max_page": 9}
    with serving(folder, FAKE_ENGINE_DIR=folder / "engine", **settings) as serve:
        serve.wait_for(lambda: "Every worker is ready" in serve.output)
        serve.engine, serve.client = Controls(folder / "engine"), Client(serve.url, api_key=KEY)
        serve.settings = {"server": serve.url, "api_key": KEY}
        yield serve


def outputs(folder):
    return {path.relative_to(folder): path.read_bytes() for kind in ("*.md", "*.jpg") for path in folder.rglob(kind)}


def test_serve_says_which_mode_it_chose_and_why(service):
    assert service.output.startswith("Mode hybrid with the mineru model: PAGEMILL_ENGINE is tests.support.fake_engine")


def test_serve_points_out_a_misspelt_setting(service):
    assert "PAGEMILL_MAX_PAGE is not a setting. Did you mean PAGEMILL_MAX_PAGES?" in service.output


@pytest.mark.parametrize("mode", ["fast", *(pytest.param(mode, marks=pytest.mark.slow) for mode in ("hybrid", "vlm"))])
def test_the_service_and_a_local_parse_give_the_same_markdown_and_pictures(service, tmp_path, mode):
    arguments = ("parse", SAMPLE, marked_pdf(tmp_path / "marked.pdf", 3), "--mode", mode, "--page-markers", "-o")
    with running(tmp_path / "log", *arguments, tmp_path / "here", data_dir=tmp_path, **FAKE_MODEL) as local:
        remote = pagemill(*arguments, tmp_path / "there", **service.settings)
        assert (local.process.wait(280), remote.returncode) == (0, 0), local.output + remote.stderr

    assert outputs(tmp_path / "here") == outputs(tmp_path / "there")
    if mode == "fast":
        markdown = (tmp_path / "here/sample/sample.md").read_text()
        assert "# A Year at the Water Mill" in markdown
        assert "| Spring | 440 | 12.1 | 24 |" in markdown
        assert (tmp_path / "here/sample" / re.search(r"\]\((images/.+)\)", markdown)[1]).is_file()
    else:
        assert markers_in((tmp_path / "here/marked/marked.md").read_text()) == [1, 2, 3]


def test_the_examples_in_the_clients_manual_run(service, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PAGEMILL_API_KEY", KEY)
    with pdfs.new_pdf(doubtful := tmp_path / "doubtful.pdf") as document:
        pdfs.write(page := document.new_page(), pdfs.PROSE)
        pdfs.write(page, "Written in white.", 300, color=(1, 1, 1))
    with Client(service.url) as client:
        client.parse(doubtful, mode="fast")
    printed = []
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/client.md").read_text(), re.DOTALL):
        exec(example.replace("http://127.0.0.1:8000", service.url), {})
        printed.append(capsys.readouterr().out)
    expected = [
        r"\w+ \w+",
        "<table>.*Spring",
        "page 1 has 10 blocks",
        "doubtful.pdf 1 .*hidden_text",
        "sample.pdf done",
        "unsupported_file 415",
    ]
    for pattern, output in zip(expected, printed, strict=True):
        assert re.search(pattern, output), output


def test_the_client_gets_pages_before_the_document_ends_and_can_cancel_retry_and_delete(service, tmp_path):
    client = service.client
    service.engine.set("hold", 12)
    id = client.submit(marked_pdf(tmp_path / "held.pdf", [11, 12]), mode="vlm").id
    pages = client.pages(id)
    assert next(pages).number == 1
    assert client.wait(id, 0.05).status == "running"
    assert client.cancel(id).status == "cancelled"
    with pytest.raises(PagemillError, match="cancelled"):
        next(pages)

    service.engine.clear(12)
    client.retry(id)
    assert [page.number for page in client.pages(id)] == [1, 2]
    assert markers_in(client.result(id).markdown) == [11, 12]
    assert [document.id for document in client.documents(search="held").documents] == [id]
    client.delete(id)
    with pytest.raises(PagemillError) as caught:
        client.status(id)
    assert caught.value.code == "not_found"


@pytest.mark.slow
def test_after_ctrl_c_a_batch_submits_nothing_twice(service, tmp_path):
    (inputs := tmp_path / "in/deep").mkdir(parents=True)
    markers = list(range(100, 112))
    for marker in markers:
        marked_pdf(inputs / f"batch-{marker}.pdf", [marker])
    (inputs / "junk.pdf").write_text("not a document")
    markers.sort(key=lambda marker: -(inputs / f"batch-{marker}.pdf").stat().st_size)  # As a batch takes them.
    service.engine.set("hold", *markers[3:])
    arguments = ("parse", tmp_path / "in", "-o", tmp_path / "out", "--mode", "vlm", "--in-flight", 4)
    with running(tmp_path / "log", *arguments, **service.settings) as run:
        run.wait_for(lambda: len(service.client.documents(search="batch-").documents) == 7)
        os.killpg(run.process.pid, signal.SIGINT)
        assert run.process.wait(60) == 130
    service.engine.clear(*markers[3:])
    again = pagemill(*arguments, **service.settings)

    assert again.returncode == 1
    assert "Skipped 3 files" in again.stderr
    assert "junk.pdf: " in again.stderr.splitlines()[-1]
    assert len(service.client.documents(search="batch-").documents) == len(markers)
    assert [marker for marker in service.engine.markers() if marker in markers] == sorted(markers)
    for marker in markers:
        assert markers_in((tmp_path / f"out/deep/batch-{marker}/batch-{marker}.md").read_text()) == [marker]


@pytest.mark.slow
@pytest.mark.parametrize(("where", "markers"), [("here", [21, 22]), ("there", [31, 32])])
def test_a_second_run_reads_only_the_page_that_failed(service, tmp_path, where, markers):
    settings = service.settings if where == "there" else {**FAKE_MODEL, "FAKE_ENGINE_DIR": service.engine.folder}
    arguments = ("parse", marked_pdf(tmp_path / "a.pdf", markers), "-o", tmp_path, "--mode", "vlm")
    service.engine.set("error", markers[1])
    first = pagemill(*arguments, **settings)
    assert first.returncode == 1
    assert "1 page failed" in first.stderr
    assert markers_in((tmp_path / "a/a.md").read_text()) == markers[:1]

    service.engine.clear(markers[1])
    assert pagemill(*arguments, **settings).returncode == 0
    assert markers_in((tmp_path / "a/a.md").read_text()) == markers
    assert service.engine.markers().count(markers[0]) == 1


@pytest.mark.slow
def test_a_wrong_key_ends_a_batch_with_one_line(service, tmp_path):
    run = pagemill("parse", SAMPLE, "-o", tmp_path, server=service.url, api_key="wrong")
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "PAGEMILL_API_KEY" in run.stderr


@pytest.mark.slow
def test_status_and_doctor_report_on_the_service(service):
    assert re.search(r"mineru +ready", pagemill("status", **service.settings).stdout)
    assert len(json.loads(pagemill("status", "--json", **service.settings).stdout)["workers"]) == 2
    doctor = pagemill("doctor", **service.settings)
    assert doctor.returncode == 0
    assert "2 of 2 workers ready" in doctor.stdout


@pytest.mark.slow
def test_a_second_serve_is_told_that_the_folder_or_the_port_is_taken(service, tmp_path):
    port = service.url.rpartition(":")[2]
    same_folder = pagemill("serve", "--data-dir", service.log.parent / "data", "--port", free_port())
    same_port = pagemill("serve", "--data-dir", tmp_path, "--port", port)
    assert same_folder.stderr.startswith("error: Another `pagemill serve` is using")
    assert same_port.stderr == f"error: Port {port} is in use. Stop what has it, or choose another with --port.\n"
