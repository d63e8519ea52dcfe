"""The interface of MinerU 2 and 3."""

import json

import pymupdf
import pytest

from tests.support import pdfs
from tests.support.mineru import ok, unzipped, word_file

WAITS = {"backend": "vlm-http-client"}


def documents(service):
    return {document.id for document in service.documents.list(limit=1000).documents}


def test_a_task_of_several_files_is_sent_to_one_replica_and_read_from_another(alice, alice_elsewhere, report, tmp_path):
    other = pdfs.text_pdf(tmp_path / "other.pdf", ["The second file has only this sentence in it."])
    sent = alice.form("/tasks", report, ("../Report.pdf", other), ("report_2.pdf", other))
    assert sent.status_code == 202
    task = alice_elsewhere.ended(f"/tasks/{sent.json()['task_id']}")
    assert (task["status"], task["file_names"]) == ("completed", ["report", "Report_3", "report_2"])
    assert task["result_url"] == f"{alice_elsewhere.base_url}tasks/{task['task_id']}/result"
    results = ok(alice_elsewhere.get(task["result_url"]))["results"]
    assert list(results["report"]) == ["md_content"]
    assert "sheet 3" in results["report"]["md_content"]
    assert "second file" in results["Report_3"]["md_content"]
    assert alice.get(f"/v1/documents/{task['document_ids'][0]}/result").text == results["report"]["md_content"]


@pytest.mark.parametrize(
    ("backend", "mode"), [("pipeline", "fast"), ("Hybrid-Auto-Engine", "fast"), ("vlm-sglang-client", "hybrid")]
)
def test_the_operator_maps_backends_by_name_or_family(alice, service, report, backend, mode):
    task = ok(alice.form("/tasks", report, backend=backend))
    assert service.documents.get(task["document_ids"][0]).mode == mode


def test_unmapped_pipeline_gets_the_gpus_and_ocr_ignores_the_text_layer(alice_elsewhere, service, report):
    for method, ocr in (("ocr", True), ("txt", False)):
        task = ok(alice_elsewhere.form("/tasks", report, backend="pipeline", parse_method=method))
        options = service.documents.entry(task["document_ids"][0]).spec.options
        assert (options.mode, options.ocr) == ("hybrid", ocr)


def test_a_zip_has_mineru_s_layout_and_an_original_cut_to_the_range(alice, report, tmp_path):
    flags = dict.fromkeys(
        ("response_format_zip", "return_original_file", "return_images", "return_model_output"), "true"
    )
    reply = alice.form("/file_parse", report, word_file(tmp_path / "memo.docx"), start_page_id=1, **flags)
    files = unzipped(reply)
    assert set(files) == {
        *(f"report/hybrid_auto/{name}" for name in ("report.md", "report_model.json", "report_origin.pdf")),
        *(f"memo/office/{name}" for name in ("memo.md", "memo_model.json", "memo_origin.docx")),
        "report/hybrid_auto/images/p3-1.jpg",
        "memo/office/images/p1-1.jpg",
    }
    with pymupdf.open(stream=files["report/hybrid_auto/report_origin.pdf"]) as original:
        assert [page.get_text()[:15] for page in original] == ["This is sheet 2", "This is sheet 3"]
    assert len(json.loads(files["report/hybrid_auto/report_model.json"])) == 2
    assert unzipped(alice.get(reply.headers["x-mineru-task-result-url"])) == files


def test_a_result_is_202_while_waiting_and_a_cancelled_task_shows_as_failed(alice, report):
    task = ok(alice.form("/tasks", report, **WAITS))
    waiting = alice.get(task["result_url"])
    assert (waiting.status_code, waiting.json()["status"]) == (202, "pending")
    ok(alice.post(f"/v1/documents/{task['document_ids'][0]}/cancel"))
    failed = alice.get(task["result_url"])
    assert (failed.status_code, failed.json()["status"]) == (409, "failed")
    assert failed.json()["error"] == "report.pdf: It was cancelled."


def test_a_task_goes_with_its_documents(alice, report):
    task = ok(alice.form("/tasks", report, report, **WAITS))
    alice.delete(f"/v1/documents/{task['document_ids'][0]}")
    assert "deleted" in ok(alice.get(task["status_url"]))["error"]
    alice.delete(f"/v1/documents/{task['document_ids'][1]}")
    gone = alice.get(task["status_url"])
    assert (gone.status_code, gone.json()["detail"]) == (404, "Task not found")


def test_one_bad_file_refuses_the_task_by_name_and_leaves_no_document(alice, service, report, junk):
    before = documents(service)
    reply = alice.form("/tasks", report, junk)
    assert (reply.status_code, reply.json()["code"]) == (400, "unsupported_file")
    assert reply.json()["detail"].startswith("junk.pdf: ")
    assert documents(service) == before


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"return_md": "perhaps"}, "return_md"),
        ({"parse_method": "guess"}, "parse_method"),
        ({"start_page_id": -1}, "start_page_id"),
        ({"start_page_id": 2, "end_page_id": 1}, "end_page_id"),
        ({"start_page_id": 7}, "past the end"),
    ],
)
def test_a_bad_field_is_a_400_that_names_it(alice, report, fields, named):
    reply = alice.form("/file_parse", report, **fields)
    assert reply.status_code == 400
    assert named in reply.json()["detail"]


def test_a_form_with_no_file_is_not_the_422_that_would_send_dify_to_an_older_protocol(alice):
    assert alice.post("/file_parse", data={"backend": "pipeline"}).status_code == 400


def test_the_limits_of_documents_hold(alice, service, tmp_path):
    (large := tmp_path / "large.pdf").write_bytes(bytes(2_000_001))
    assert alice.form("/tasks", large).status_code == 413
    before, long = documents(service), pdfs.text_pdf(tmp_path / "long.pdf", 15)
    full = alice.form("/tasks", long, long, **WAITS)
    assert (full.status_code, full.json()["code"]) == (429, "backlog_full")
    assert "retry-after" in full.headers
    assert documents(service) == before


def test_addresses_follow_a_proxy_that_ends_tls(alice, report):
    task = ok(alice.form("/tasks", report, headers={"Host": "mill.example", "X-Forwarded-Proto": "https, http"}))
    assert task["status_url"] == f"https://mill.example/tasks/{task['task_id']}"
