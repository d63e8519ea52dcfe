import asyncio
import socket
from contextlib import suppress
from pathlib import Path

import pytest
from fastapi import Request

from pagemill_api import forms
from tests.support import pdfs
from tests.support.api import address, refusal

MULTIPART = {"Content-Type": "multipart/form-data; boundary=edge"}
END = b"--edge--\r\n"


def part(name, content, filename=None):
    disposition = f'form-data; name="{name}"' + ("" if filename is None else f'; filename="{filename}"')
    return f"--edge\r\nContent-Disposition: {disposition}\r\n\r\n".encode() + content + b"\r\n"


def post(api, *parts):
    return api.post("/v1/documents", content=b"".join(parts), headers=MULTIPART)


def test_fields_may_come_before_or_after_the_file_and_as_people_type_them(api, report):
    file = part("file", report.read_bytes(), "report.pdf")
    after = part("Pages", b"1, 3-"), part("priority", b"High"), part("ocr", b"Yes"), part("webhook-url", b"")
    reply = post(api, part("mode", b" VLM "), file, *after, END)
    assert (reply.status_code, reply.headers["location"]) == (202, address(reply))
    assert [reply.json()[key] for key in ("mode", "pages_total", "priority", "status")] == ["vlm", 2, 5, "queued"]


def test_a_form_sent_in_small_pieces_is_read_whole(api, report):
    body = part("file", report.read_bytes(), "报告.pdf") + part("pages", b"2") + END
    pieces = (body[start : start + 7] for start in range(0, len(body), 7))
    document = api.post("/v1/documents", content=pieces, headers=MULTIPART).json()
    assert (document["filename"], document["pages_total"]) == ("报告.pdf", 1)


@pytest.mark.parametrize(
    ("fields", "detail"),
    [
        ({"page": "1"}, "page: there is no such field. Did you mean pages?"),
        ({"mode": ["fast", "vlm"]}, "mode: is given twice"),
        ({"mode": "quick"}, "mode: 'quick'"),
        ({"pages": "-2"}, "pages: '-2' could mean"),
        ({"pages": "9"}, "pages: '9' is past the end"),
        ({"priority": "11"}, "priority: '11'"),
        ({"ocr": "maybe"}, "ocr: 'maybe'"),
        ({"format": "json"}, "format: choose one when you fetch"),
        ({"source": "s3://inbox/a.pdf"}, "source: send either"),
    ],
)
def test_a_wrong_field_is_refused_by_name(api, report, fields, detail):
    reply = api.send_file(report, **fields)
    assert refusal(reply) == (422, "invalid_option")
    assert reply.json()["detail"].startswith(detail)


def test_webhooks_and_sources_are_off_until_the_operator_sets_them_up(api, report):
    assert refusal(api.send_file(report, webhook_url="http://127.0.0.1/")) == (422, "webhook_refused")
    assert refusal(api.post("/v1/documents", data={"source": "s3://inbox/a.pdf"})) == (422, "source_refused")


def test_a_mode_that_needs_a_model_is_refused_where_there_is_none(keyless_api, report):
    assert refusal(keyless_api.send_file(report, mode="vlm")) == (422, "mode_unavailable")


def test_an_option_put_in_the_address_is_not_ignored(api, report):
    reply = api.post("/v1/documents?password=hunter2", files={"file": report.read_bytes()})
    assert refusal(reply) == (422, "invalid_option")
    assert "password" in reply.text and "hunter2" not in reply.text


def test_the_usual_mistakes_with_a_form_are_explained(api, report):
    file = part("file", report.read_bytes(), "report.pdf")
    assert "-F file=@" in post(api, part("file", b"report.pdf"), END).json()["detail"]
    assert "none was sent" in post(api, part("file", b"", ""), END).json()["detail"]
    assert "one file" in post(api, file, file, END).json()["detail"]
    assert refusal(post(api, file)) == (422, "bad_form")
    assert refusal(post(api, b"not a form at all")) == (422, "bad_form")
    assert refusal(api.post("/v1/documents", content=report.read_bytes())) == (422, "bad_form")
    json_as_form = api.post("/v1/documents", data={'{"password": "hunter2"}': ""})
    assert refusal(json_as_form) == (422, "bad_form") and "hunter2" not in json_as_form.text


async def test_an_upload_that_stalls_is_given_up(monkeypatch):
    monkeypatch.setattr(forms, "_STALL_SECONDS", 0.05)
    arrivals, received = asyncio.Queue(), []
    arrivals.put_nowait({"type": "http.request", "body": part("file", b"%PDF", "a.pdf")[:-2], "more_body": True})
    request = Request(
        {"type": "http", "headers": [(b"content-type", MULTIPART["Content-Type"].encode())]}, arrivals.get
    )
    with pytest.raises(forms.UploadStalled):
        await forms.read_form(request, "file", lambda filename: received.append, 1000)
    assert received == [b"%PDF"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", (422, "empty_file")),
        (b"Dear miller,", (415, "unsupported_file")),
        (b"%PDF-1.7\n1 0 obj", (422, "damaged_file")),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(api, content, expected):
    assert refusal(api.post("/v1/documents", files={"file": ("a.pdf", content, "application/pdf")})) == expected


def test_a_refused_upload_leaves_nothing_behind(deployment, api, report):
    def uploads():
        return set(Path(deployment.queue_settings.store_location).rglob("source"))

    address(api.send_file(report))
    before = uploads()
    assert api.send_file(report, pages="9").is_client_error
    assert post(api, part("file", report.read_bytes(), "cut-short.pdf")).is_client_error
    assert uploads() == before != set()


@pytest.mark.parametrize(
    "name", ["../../etc/passwd", '"><script>alert(1)</script>.pdf', "تقرير 报告 🙂.pdf", "长" * 5000], ids=range(4)
)
def test_any_file_name_comes_back_as_text(api, report, name):
    document = api.parse(report, name=name, pages="1")
    assert api.get(document).json()["filename"] == name
    disposition = api.get(f"{document}/result").headers["content-disposition"]
    assert len(disposition) < 1000 and disposition.count('"') == 2 and not set("/<") & set(disposition)


def test_an_idempotency_key_gives_the_first_document_again(api, other_api, report):
    key = {"Idempotency-Key": "order-17"}
    first = address(api.send_file(report, headers=key))
    assert address(api.send_file(report, headers=key)) == first
    assert refusal(api.send_file(report, headers=key, pages="1")) == (409, "idempotency_conflict")
    assert address(other_api.send_file(report, headers=key)) != first


def test_too_many_pages_are_refused_unless_fewer_are_chosen(api, tmp_path):
    book = pdfs.text_pdf(tmp_path / "book.pdf", 51)
    assert refusal(api.send_file(book)) == (422, "too_many_pages")
    assert api.send_file(book, pages="50-").json()["pages_total"] == 2


def test_a_full_backlog_holds_back_only_its_own_key(api, other_api, tmp_path):
    book = pdfs.text_pdf(tmp_path / "book.pdf", 50)
    first, _ = (address(api.send_file(book)) for _ in range(2))
    reply = api.send_file(book)
    assert (refusal(reply), int(reply.headers["retry-after"]) > 0) == ((429, "backlog_full"), True)
    assert other_api.send_file(book).status_code == 202
    api.post(f"{first}/cancel")
    assert api.send_file(book).status_code == 202


def test_a_file_just_over_the_limit_is_refused(api, report):
    assert refusal(api.post("/v1/documents", files={"file": report.read_bytes().ljust(2_000_001)})) == (
        413,
        "too_large",
    )
    assert api.post("/v1/documents", files={"file": report.read_bytes().ljust(2_000_000)}).status_code == 202


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversize_upload_is_not_read_to_its_end(api, declared):
    megabyte, sent = b"x" * 2**20, 0
    headers = {"Host": "localhost", "Authorization": api.headers["authorization"], **MULTIPART}
    headers |= {"Content-Length": 2**30} if declared else {"Transfer-Encoding": "chunked"}
    head = "POST /v1/documents HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())

    def framed(data):
        return data if declared else b"%x\r\n%b\r\n" % (len(data), data)

    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=60) as connection:
        connection.sendall(f"{head}\r\n".encode() + framed(part("file", b"%PDF", "big.pdf")))
        with suppress(ConnectionError):
            while sent < 1000:
                connection.sendall(framed(megabyte))
                sent += 1
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert sent < 64
