"""Calling the REST API as its users do."""

import json

import httpx


class Api(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=150, trust_env=False)

    def send_file(self, path, *, name=None, wait=0, headers=None, **fields):
        files = {"file": (name or path.name, path.read_bytes())}
        return self.post("/v1/documents", files=files, data=fields, params={"wait": wait}, headers=headers)

    def parse(self, path, **fields):
        """The address of a document that is done."""
        reply = self.send_file(path, wait=120, **{"mode": "fast", **fields})
        assert (reply.status_code, reply.json()["status"]) == (200, "done"), reply.text
        return address(reply)


def address(reply):
    assert reply.is_success, reply.text
    return f"/v1/documents/{reply.json()['id']}"


def refusal(reply):
    """The status and code of a reply that must be a problem document."""
    assert reply.headers["content-type"] == "application/problem+json", reply.text
    assert reply.json()["status"] == reply.status_code
    return reply.status_code, reply.json()["code"]


def events(reply):
    """Each server-sent event's fields, as they come."""
    fields = {}
    for line in reply.iter_lines():
        name, _, value = line.partition(": ")
        if name:
            fields[name] = json.loads(value) if name == "data" else value
        elif fields:
            yield fields
            fields = {}
