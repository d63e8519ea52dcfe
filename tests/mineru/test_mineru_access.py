"""Keys, and callers that have none."""

import sys

import httpx
import pytest
from pydantic import ValidationError

from pagemill_api.mineru.settings import MineruSettings
from tests.support.mineru import Mineru, ok, v4_refusal

NO_TASK = "/tasks/00000000-0000-0000-0000-000000000000"


def test_nothing_of_one_key_exists_for_another(alice, bob, keyless, report):
    task, file_id = ok(alice.form("/tasks", report)), alice.upload(report)
    job = alice.job(file_id)
    output = job["files"][0]["output_files"]["markdown"]["file_id"]
    upload = f"/v1/uploads/{ok(alice.announce(b'abc'))['id']}"
    reads = [task["status_url"], task["result_url"], job["links"]["self"], upload]
    reads += [f"/v1/files/{file_id}", f"/v1/files/{output}", f"/v1/files/{output}/content"]
    for other in (bob, keyless):
        replies = [other.get(address) for address in reads]
        replies += [other.delete(job["links"]["cancel"]), other.delete(f"/v1/files/{file_id}")]
        replies += [other.put(f"{upload}/content", content=b"abc"), other.post(f"{upload}/cancel")]
        assert {reply.status_code for reply in [*replies, other.start_job(file_id)]} == {404}
    assert job["job_id"] not in bob.get("/v1/parse/jobs").text
    assert all(alice.get(address).is_success for address in reads)


def test_keyless_callers_are_refused_until_the_operator_names_their_network(deployment, report):
    with Mineru(f"{deployment.apis[1].url}/mill") as stranger:
        refused = stranger.form("/file_parse", report)
        assert refused.status_code == 401
        assert "PAGEMILL_MINERU_KEYLESS_NETWORKS" in refused.json()["detail"]
        assert v4_refusal(stranger.announce(b"abc")) == (401, "invalid_api_key")


def test_keyless_callers_have_one_identity_on_these_routes_only(keyless, service, report):
    [id] = ok(keyless.form("/tasks", report))["document_ids"]
    assert service.documents.get(id).owner == "(keyless)"
    for address in (f"/v1/documents/{id}", "/v1/documents", "/v1/queue", "/metrics"):
        assert keyless.get(address).status_code == 401
    for address in ("/v1/parse/jobs", "/v1/files"):
        assert v4_refusal(keyless.get(address)) == (403, "feature_requires_api_key")
    assert keyless.get(NO_TASK, headers={"Authorization": "Bearer wrong"}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "admitted"),
    [
        ({"X-Forwarded-For": "10.42.0.7"}, True),
        ({"X-Forwarded-For": "10.42.0.7:5000, ::ffff:10.42.1.1", "X-Real-IP": "10.42.0.7"}, True),
        ({"Forwarded": 'for="10.42.0.7:80";proto=https'}, True),
        ({"X-Forwarded-For": "203.0.113.9"}, False),
        ({"X-Forwarded-For": "10.42.0.7, 203.0.113.9"}, False),
        ({"X-Forwarded-For": "203.0.113.9, 10.42.0.1"}, False),
        ({"X-Forwarded-For": "unknown"}, False),
        ({"X-Real-IP": "203.0.113.9"}, False),
        ({"Forwarded": 'for="[2001:db8::1]:80", for=10.42.0.1'}, False),
        ({"Forwarded": "proto=https"}, False),
    ],
)
def test_behind_a_proxy_every_address_on_the_way_must_be_in_the_networks(keyless, headers, admitted):
    assert keyless.get(NO_TASK, headers=headers).status_code == (404 if admitted else 401)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_a_caller_outside_the_networks_cannot_claim_an_address_inside(deployment):
    with httpx.Client(transport=httpx.HTTPTransport(local_address="127.0.0.2"), timeout=60) as outsider:
        assert outsider.get(deployment.url + NO_TASK, headers={"X-Forwarded-For": "10.42.0.7"}).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Origin": "http://rebound.example", "Host": "rebound.example"},
    ],
)
def test_a_web_page_cannot_use_its_visitor_s_network(keyless, report, headers):
    refused = keyless.form("/tasks", report, headers=headers)
    assert (refused.status_code, refused.json()["code"]) == (403, "cross_origin")
    assert v4_refusal(keyless.post("/v1/uploads/upload_0/cancel", headers=headers)) == (403, "cross_origin")


@pytest.mark.parametrize(
    ("backends", "why"), [("pipeline", "backend:mode"), ("pipeline:quick", "not a mode"), ("vlm:vlm", "needs a model")]
)
def test_a_mapping_that_cannot_work_is_refused_at_start(backends, why):
    with pytest.raises(ValidationError, match=why):
        MineruSettings(mineru_backends=backends, model=None)
