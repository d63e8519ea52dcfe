"""`pagemill.parse`, as a script or a notebook calls it."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pymupdf
import pytest

import pagemill
from pagemill.errors import BadInput
from tests.support import pdfs
from tests.support.processes import until


def test_it_gives_what_the_client_gives(make_cluster, tmp_path):
    cluster, path = make_cluster().start(api=1, gpu=0), pdfs.figure_pdf(tmp_path / "a.pdf")
    options = {"mode": "fast", "metadata": {"shelf": 3}}
    with pagemill.Client(cluster.url) as client:
        served, local = client.parse(path, **options), pagemill.parse(path, **options)
    varying = {"id": True, "pages": {"__all__": {"timings"}}}
    assert local.document.model_dump(exclude=varying) == served.document.model_dump(exclude=varying)
    assert (local.markdown, local.images) == (served.markdown, served.images)
    assert (local.status.status, local.status.confidence) == ("done", served.status.confidence)


async def test_it_works_inside_an_event_loop_and_from_threads(tmp_path):
    path = pdfs.text_pdf(tmp_path / "a.pdf", 2)
    assert pagemill.parse(io.BytesIO(b"a;b\n1;2\n"), filename="a.csv").tables[0].rows == [["a", "b"], ["1", "2"]]
    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(lambda pages: pagemill.parse(path.read_bytes(), pages=pages), ["1", "2"]))
    assert [result.markdown.strip() for result in results] == [pdfs.page_text(1), pdfs.page_text(2)]


def test_a_file_that_is_saved_again_at_the_same_path_is_read_anew(tmp_path):
    for amount in ("100.00", "250.00", "999.00"):
        with pymupdf.open() as document:
            pdfs.write(document.new_page(), f"The amount due is {amount} euros.", 300)
            document.save(tmp_path / "download.pdf")
        assert pagemill.parse(tmp_path / "download.pdf", mode="fast").markdown == f"The amount due is {amount} euros.\n"


def test_bad_input_raises_the_errors_of_the_service(tmp_path):
    path = pdfs.text_pdf(tmp_path / "a.pdf", password="right")
    for options, code in [({}, "password_required"), ({"mode": "best"}, "invalid_option")]:
        with pytest.raises(BadInput) as raised:
            pagemill.parse(path, **options)
        assert raised.value.code == code
    with pytest.raises(FileNotFoundError):
        pagemill.parse(tmp_path / "missing.pdf")


@pytest.mark.parametrize("ending", ["", "os.kill(os.getpid(), 9)"], ids=["returns", "is killed"])
def test_a_script_needs_no_main_guard_and_leaves_no_process(tmp_path, ending):
    script = tmp_path / "script.py"
    script.write_text(f"""
import os, psutil, pagemill
print(pagemill.parse("a.pdf").markdown.strip())
print(*(child.pid for child in psutil.Process().children(recursive=True)), flush=True)
{ending}
""")
    pdfs.text_pdf(tmp_path / "a.pdf")
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=False)
    text, children = run.stdout.splitlines()
    assert (text, run.stderr) == (pdfs.page_text(1), "")

    def is_gone(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert children
    until(lambda: all(map(is_gone, children.split())))
