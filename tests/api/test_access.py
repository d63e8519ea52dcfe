import json
import os
import re

import pytest

from pagemill.errors import BadInput, Misconfigured
from pagemill_api.intake import check_source
from pagemill_api.keys import Caller, Keyring
from pagemill_api.settings import ApiSettings
from tests.support import pdfs
from tests.support.api import Api, address, refusal

OURS = r"/v1/(documents|queue|workers)|/metrics"


def routes(api, document):
    """Every route in the schema, so that a new one cannot be left out of these tests."""
    values = {"id": document.rpartition("/")[2], "number": 1, "name": "p1-1.jpg"}
    paths = api.get("/openapi.json").json()["paths"]
    return [(method, path.format(**values)) for path in paths if re.match(OURS, path) for method in paths[path]]


def logs(deployment):
    return "".join(process.log.read_text() for process in deployment.processes)


@pytest.mark.parametrize("key", [None, "wrong", "alice:alices-secret"])
def test_every_route_needs_a_key(api, done, key):
    with Api(api.base_url, key) as stranger:
        replies = [stranger.request(*route) for route in routes(stranger, done)]
        assert len(replies) >= 16
        assert {(refusal(reply), reply.headers["www-authenticate"]) for reply in replies} == {
            ((401, "unauthorized"), "Bearer")
        }
        assert {stranger.get(path).status_code for path in ("/healthz", "/readyz", "/docs")} == {200}


def test_a_key_sees_only_its_own_and_an_admin_sees_all(api, other_api, admin_api, done, report):
    theirs = [route for route in routes(api, done) if route[1].startswith(done)]
    assert len(theirs) >= 10
    assert {refusal(other_api.request(*route)) for route in theirs} == {(404, "not_found")}
    assert admin_api.get(f"{done}/result").text == api.get(f"{done}/result").text != ""
    address(api.send_file(report)), address(other_api.send_file(report))
    for client, owners in ((other_api, {"bob"}), (admin_api, {"alice", "bob"})):
        assert {document["owner"] for document in client.get("/v1/documents").json()["documents"]} - {
            "anonymous"
        } == owners
        assert set(client.get("/v1/queue").json()["owners"]) - {"anonymous"} == owners


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://elsewhere.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1", "Host": "localhost:2"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:2", "Host": "localhost:2"}, 202),
        ({"Origin": "https://proxy.test", "Sec-Fetch-Site": "same-origin"}, 202),
    ],
)
def test_a_page_on_another_origin_cannot_upload(keyless_api, report, headers, status):
    reply = keyless_api.send_file(report, headers=headers)
    assert (reply.status_code, "access-control-allow-origin" in reply.headers) == (status, False)


def test_a_site_that_points_its_name_at_loopback_reads_nothing(keyless_api):
    assert refusal(keyless_api.get("/v1/documents", headers={"Host": "rebound.test:8000"})) == (403, "host_refused")
    assert keyless_api.get("/v1/documents", headers={"Host": "[::1]:8000"}).status_code == 200


def test_a_password_is_needed_and_no_secret_reaches_a_reply_or_a_log(deployment, api, tmp_path):
    locked = pdfs.text_pdf(tmp_path / "locked.pdf", password=" open sesame ")
    assert refusal(api.send_file(locked)) == (422, "password_required")
    wrong = api.send_file(locked, password="open sesame")
    assert refusal(wrong) == (422, "password_wrong")
    document = api.parse(locked, password=" open sesame ")
    assert api.get(f"{document}/pages/1/image").status_code == 200
    replies = [
        wrong,
        api.get(document),
        api.get(f"{document}/result?format=json"),
        api.get(f"{document}?password=sesame"),
    ]
    said = "".join(reply.text for reply in replies) + logs(deployment)
    assert document.rpartition("/")[2] in logs(deployment)
    journal = b"".join(file.read_bytes() for file in deployment.redis.folder.rglob("*.aof"))
    assert b"locked.pdf" in journal and b"sesame" not in journal
    assert "sesame" not in said and "alices-secret" not in said


def test_request_lines_name_the_key_the_document_and_the_page(deployment, api, done):
    api.get(f"{done}/pages/3")
    api.get("/healthz")  # Answered only once the request before it, on the same connection, is over.
    lines = [json.loads(line) for line in logs(deployment).splitlines() if '"event": "request"' in line]
    ours = [line for line in lines if line.get("document") == done.rpartition("/")[2]]
    assert (ours[0]["method"], ours[0]["route"], ours[0]["owner"]) == ("POST", "/v1/documents", "alice")
    assert (ours[-1]["route"], ours[-1]["page"]) == ("/v1/documents/{id}/pages/{number}", 3)


@pytest.fixture
def load(monkeypatch):
    def load(**variables):
        environment = {f"PAGEMILL_{name.upper()}": value for name, value in variables.items()}
        monkeypatch.setattr(os, "environ", environment)
        return ApiSettings.load()

    return load


def test_without_keys_only_loopback_is_bound_unless_the_operator_says_so(load):
    with pytest.raises(Misconfigured, match="PAGEMILL_ALLOW_ANONYMOUS"):
        load(host="0.0.0.0")
    for way in ({"api_keys": "s3cret"}, {"admin_keys": "s3cret"}, {"allow_anonymous": "true"}):
        assert load(host="0.0.0.0", **way).host == "0.0.0.0"


@pytest.mark.parametrize("keys", ["hush1,hush2", "a:hush,b:hush", "hush:", "a=hush", '{"a":"hush"}', " , "])
def test_keys_that_could_be_misread_are_refused_without_being_shown(load, keys):
    with pytest.raises(Misconfigured, match="PAGEMILL_API_KEYS") as refused:
        load(api_keys=keys)
    assert "hush" not in refused.value.message


def test_two_secrets_may_share_a_name(load):
    settings = load(api_keys="alice:old, alice : bmV3/+==\n", admin_keys="root")
    keys = Keyring(settings.api_keys, settings.admin_keys)
    found = [keys.find(secret) for secret in ("old", "bmV3/+==", "root", "ol", "")]
    assert found == [Caller("alice"), Caller("alice"), Caller("admin", admin=True), None, None]
    assert "bmV3" not in repr(settings)


@pytest.mark.parametrize(
    "source",
    [
        "s3://inbox/scans-private/a.pdf",
        "s3://inbox/scans/../private/a.pdf",
        "s3://inbox/scans/%2e%2e/private/a.pdf",
        "s3://inbox/scans/.\t./private/a.pdf",
        "s3://inbox/scans/",
        "s3://shared-too/a.pdf",
        "s3://shared/pagemill/documents/1/source",
        "/etc/passwd",
        "https://inbox/scans/a.pdf",
    ],
)
def test_a_source_must_lie_under_an_allowed_prefix_and_outside_the_store(load, source):
    settings = load(source_prefixes="s3://inbox/scans, s3://shared", store_url="s3://shared/pagemill")
    check_source("s3://inbox/scans/2026/年报 #1.pdf", settings)
    check_source("s3://shared/pagemill-in/a.pdf", settings)
    with pytest.raises(BadInput, match=r"^source: "):
        check_source(source, settings)
