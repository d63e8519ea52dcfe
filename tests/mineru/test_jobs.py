"""The interface of MinerU 4."""

import base64
import hashlib
import json

import pytest

from tests.support.mineru import ok, unzipped, v4_refusal

WAITS = {"tier": "advanced"}


def test_it_says_what_it_offers_with_no_key(deployment, keyless):
    open_routes = f"{deployment.apis[1].url}/mill"
    assert ok(keyless.get(f"{open_routes}/v1/health"))["features"]["sources"] == ["file_id", "inline"]
    assert ok(keyless.get(f"{open_routes}/health"))["protocol_version"] == 2
    [model] = ok(keyless.get(f"{open_routes}/v1/models"))["data"]
    assert ok(keyless.get(f"{open_routes}/v1/models/{model['id']}")) == model
    assert v4_refusal(keyless.get("/v1/models/other")) == (404, "model_not_found")
    tiers = {tier["id"]: tier["description"] for tier in ok(keyless.get("/v1/tiers"))["data"]}
    assert (tiers["standard"], tiers["advanced"]) == ("Mode fast.", "Mode hybrid.")


def test_each_step_may_reach_another_replica_and_every_format_is_served(alice, alice_elsewhere, report):
    content = report.read_bytes()
    upload = ok(alice.announce(content, sha256sum=hashlib.sha256(content).hexdigest()))
    assert alice_elsewhere.put(upload["upload_url"], content=content).content == b""
    file = ok(alice_elsewhere.post(f"/v1/uploads/{upload['id']}/complete"))["file"]
    formats = ["markdown", "middle_json", "structured_content", "zip"]
    job = alice.job(file["id"], page_range="1,r1,9", output_formats=formats, tier=None)
    assert (job["status"], job["tier"], job["progress"]["completed"]) == ("completed", "standard", 1)
    assert "error" not in job

    markdown = alice_elsewhere.output(job, "markdown").text
    assert ("sheet 1" in markdown, "sheet 2" in markdown) == (True, False)
    assert "](data:image/jpeg;base64," in markdown
    middle = alice_elsewhere.output(job, "middle_json").json()
    assert ([page["page_idx"] for page in middle["pages"]], middle["is_full_document"]) == ([0, 2], False)
    assert "sheet 3" in alice.output(job, "structured_content").text
    files = unzipped(alice.output(job, "zip"))
    assert set(files) == {"markdown.md", "middle_json.json", "structured_content.json", "images/p3-1.jpg"}
    assert "images/p3-1.jpg" in json.dumps(json.loads(files["middle_json.json"]))
    info = ok(alice.get(f"/v1/files/{job['files'][0]['output_files']['zip']['file_id']}"))
    assert (info["filename"], info["purpose"]) == ("report.zip", "parse_output")


def test_a_bad_file_fails_by_itself(alice, report, junk):
    good, bad = alice.upload(report), alice.upload(junk)
    job = alice.job(bad, good)
    assert (job["status"], job["progress"]) == ("partial", {"completed": 1, "failed": 1, "total": 2})
    assert job["files"][0]["error"]["code"] == "unsupported_file"
    assert "sheet 1" in alice.output(job, "markdown", 1).text
    past_the_end = alice.job(good, page_range="9")
    assert (past_the_end["status"], past_the_end["files"][0]["error"]["code"]) == ("failed", "page_range_invalid")


def test_a_small_file_may_be_sent_inline(alice, service, report):
    source = {"type": "inline", "name": "a.pdf", "data": base64.b64encode(report.read_bytes()).decode()}
    job = ok(alice.post("/v1/parse/jobs", json={"files": [{"source": source}], "ocr_mode": "ocr", **WAITS}))
    entry = service.documents.entry(job["files"][0]["document_id"])
    assert (entry.filename, entry.total, entry.spec.options.ocr) == ("a.pdf", 3, True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"files": [{"source": {"type": "url", "url": "nowhere"}}]}, (400, "unsupported_source")),
        ({"files": [{"source": {"type": "local", "path": "report.pdf"}}]}, (400, "unsupported_source")),
        ({"files": [{"source": {"type": "file_id", "file_id": "file-0"}}]}, (404, "file_not_found")),
        ({"files": [{"source": {"type": "inline", "name": "a", "data": "abcde"}}]}, (400, "invalid_request")),
        ({"files": []}, (400, "invalid_request")),
        ({"output_formats": ["latex"]}, (400, "unsupported_output_format")),
        ({"callback": {"url": "nowhere"}}, (400, "invalid_request")),
        ({"teir": "flash"}, (400, "invalid_request")),
        ({"page_range": "1~3"}, (400, "page_range_invalid")),
    ],
)
def test_a_fault_in_the_request_refuses_the_job(alice, report, body, expected):
    assert v4_refusal(alice.start_job(alice.upload(report), **body)) == expected


def test_a_json_body_must_be_json_and_small(alice):
    headers = {"Content-Type": "application/json"}
    for body in (b"{", b"\xff\xfe\xfd", b'{"\\ud800": 1}', b"[" * 100_000):
        assert v4_refusal(alice.post("/v1/uploads", content=body, headers=headers)) == (400, "invalid_request")
    assert alice.post("/v1/uploads", content=iter([bytes((4 << 20) + 1)]), headers=headers).status_code == 413


def test_an_upload_must_be_what_was_announced(alice):
    assert v4_refusal(alice.announce(bytes(2_000_001))) == (413, "file_too_large")
    upload = ok(alice.announce(b"abc", sha256sum=hashlib.sha256(b"abc").hexdigest()))
    address = f"/v1/uploads/{upload['id']}"
    assert v4_refusal(alice.post(f"{address}/complete")) == (409, "upload_not_ready")
    for wrong in (b"ab", b"abcd"):
        assert v4_refusal(alice.put(upload["upload_url"], content=wrong)) == (413, "upload_size_mismatch")
    alice.put(upload["upload_url"], content=b"xyz")
    assert v4_refusal(alice.post(f"{address}/complete")) == (400, "file_hash_mismatch")
    alice.put(upload["upload_url"], content=b"abc")
    assert ok(alice.post(f"{address}/complete"))["status"] == ok(alice.get(address))["status"] == "completed"
    assert v4_refusal(alice.post(f"{address}/cancel")) == (409, "upload_already_terminal")


def test_a_cancelled_upload_and_a_deleted_file_leave_no_content(alice, service, report):
    upload = ok(alice.announce(b"abc"))
    alice.put(upload["upload_url"], content=b"abc")
    assert ok(alice.post(f"/v1/uploads/{upload['id']}/cancel"))["status"] == "cancelled"
    file_id = alice.upload(report)
    job = ok(alice.start_job(file_id))
    assert alice.get(f"/v1/files/{file_id}/content").status_code == 403
    assert ok(alice.delete(f"/v1/files/{file_id}"))["deleted"]
    assert v4_refusal(alice.get(f"/v1/files/{file_id}")) == (404, "file_not_found")
    kept = " ".join(service.files.store.keys("mineru/owners"))
    assert (f"{upload['id'][7:]}.data" in kept, file_id[5:] in kept) == (False, False)
    assert alice.ended(job["links"]["self"])["status"] == "completed"


def test_jobs_and_files_are_listed_in_pages_and_a_job_can_be_cancelled(bob, report):
    files = [bob.upload(report) for _ in range(3)]
    jobs = [ok(bob.start_job(file, **WAITS))["job_id"] for file in files]
    assert ok(bob.delete(f"/v1/parse/jobs/{jobs[1]}"))["status"] == "canceled"
    assert ok(bob.get(f"/v1/parse/jobs/{jobs[1]}"))["files"][0]["error"]["code"] == "canceled"
    assert v4_refusal(bob.delete(f"/v1/parse/jobs/{jobs[1]}")) == (409, "job_already_terminal")

    def listed(route, **query):
        page = ok(bob.get(route, params=query))
        return [entry.get("job_id") or entry["id"] for entry in page["data"]], page["has_more"]

    assert listed("/v1/parse/jobs", limit=2) == ([jobs[2], jobs[1]], True)
    assert listed("/v1/parse/jobs", after=jobs[0], order="asc", status="queued,running") == ([jobs[2]], False)
    assert listed("/v1/parse/jobs", created_after="9999-01-01T00:00:00") == ([], False)
    assert listed("/v1/files", limit=1, after=files[2])[0] == [files[1]]
    assert listed("/v1/files", purpose="input_image") == ([], False)
