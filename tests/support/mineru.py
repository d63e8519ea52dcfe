"""Calling MinerU's routes."""

import io
import zipfile

import docx

from tests.support import pdfs
from tests.support.api import Api
from tests.support.processes import until


class Mineru(Api):
    def form(self, route, *paths, headers=None, **fields):
        """A path may be a pair: the name to send it under, and the path."""
        pairs = [path if isinstance(path, tuple) else (path.name, path) for path in paths]
        files = [("files", (name, path.read_bytes())) for name, path in pairs]
        return self.post(route, files=files, data=fields, headers=headers)

    def announce(self, content, name="report.pdf", **more):
        return self.post("/v1/uploads", json={"filename": name, "bytes": len(content), "mime_type": "a/b", **more})

    def upload(self, path):
        """The id of the file."""
        upload = ok(self.announce(path.read_bytes(), path.name))
        self.put(upload["upload_url"], content=path.read_bytes()).raise_for_status()
        return ok(self.post(f"/v1/uploads/{upload['id']}/complete"))["file"]["id"]

    def start_job(self, *file_ids, page_range=None, **more):
        files = [{"source": {"type": "file_id", "file_id": id}, "page_range": page_range} for id in file_ids]
        return self.post("/v1/parse/jobs", json={"files": files, **more})

    def ended(self, address):
        """A task or a job."""

        def look():
            state = ok(self.get(address))
            return state["status"] not in ("pending", "processing", "queued", "running") and state

        return until(look, what=address)

    def job(self, *file_ids, **more):
        return self.ended(ok(self.start_job(*file_ids, **more))["links"]["self"])

    def output(self, job, format, index=0):
        stated = job["files"][index]["output_files"][format]
        reply = self.get(f"/v1/files/{stated['file_id']}/content").raise_for_status()
        assert len(reply.content) == stated["bytes"]
        return reply


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json()


def v4_refusal(reply):
    assert set(reply.json()["error"]) == {"type", "code", "message", "param"}
    return reply.status_code, reply.json()["error"]["code"]


def unzipped(reply):
    assert reply.headers["content-type"] == "application/zip", reply.text
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def mixed_pdf(path):
    """Page 1 has text, page 2 a table, and page 3 a figure with its caption."""
    with pdfs.new_pdf(path) as document:
        pdfs.write(document.new_page(), pdfs.page_text(1))
        pdfs.write(page := document.new_page(), pdfs.page_text(2))
        pdfs.draw_table(page)
        pdfs.write(page := document.new_page(), pdfs.page_text(3))
        page.insert_image((150, 200, 450, 400), stream=pdfs.encoded(pdfs.drawing()))
        pdfs.write(page, "Figure 1: The sun over the hill.", 410, left=220, size=9)
    return path


def word_file(path):
    document = docx.Document()
    document.add_heading("The mill", 1)
    document.add_paragraph(pdfs.PROSE)
    document.add_picture(io.BytesIO(pdfs.encoded(pdfs.drawing())))
    document.save(path)
    return path
