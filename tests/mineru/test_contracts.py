"""RAGFlow and Dify are too large to run here. These send what their source sends, and read what it reads."""

import base64
import io
import json
import posixpath
import socket

import pytest
from PIL import Image

from tests.support.mineru import ok, unzipped


@pytest.fixture
def vlm_server():
    """An address for `server_url`, to which nothing may connect."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_ragflow_in_python(keyless, report, vlm_server):
    assert keyless.head("/openapi.json").status_code == 200
    returns = ("md", "middle_json", "model_output", "content_list", "images")
    reply = keyless.form(
        "/file_parse",
        report,
        headers={"Accept": "application/json"},
        output_dir="./output",
        lang_list="en",
        backend="pipeline",
        parse_method="auto",
        formula_enable="True",
        table_enable="True",
        server_url=vlm_server,
        response_format_zip="True",
        start_page_id=1,
        end_page_id=99999,
        **{f"return_{name}": "True" for name in returns},
    )
    files = {name.removeprefix("report/"): data for name, data in unzipped(reply).items()}
    [listing] = [name for name in files if name.endswith("_content_list.json")]
    items = json.loads(files[listing])
    assert [item["type"] for item in items] == ["text", "table", "text", "image"]
    assert [item["page_idx"] for item in items] == [0, 0, 1, 1]
    text, table, _, image = items
    assert text["text"].startswith("This is sheet 2")
    assert "<td>Barley</td>" in table["table_body"]
    assert (table["table_caption"], table["table_footnote"]) == ([], [])
    assert (image["image_caption"], image["image_footnote"]) == (["Figure 1: The sun over the hill."], [])
    assert Image.open(io.BytesIO(files[posixpath.join(posixpath.dirname(listing), image["img_path"])])).width > 100
    points = [edge / 1000 * length for edge, length in zip(image["bbox"], (595, 842) * 2, strict=True)]
    assert points == pytest.approx([150, 200, 450, 400], abs=6)

    page = json.loads(files[listing.replace("_content_list", "_middle")])["pdf_info"][0]
    assert (page["page_idx"], page["page_size"]) == (0, [595, 842])
    for blocks in (page["para_blocks"], page["preproc_blocks"]):
        [found] = [block for block in blocks if block["type"] == "table"]
        assert found["bbox"] == pytest.approx([72, 200, 432, 288], abs=6)
        assert found["blocks"][0]["lines"][0]["spans"][0]["html"] == table["table_body"]


def test_ragflow_in_go_fetches_a_synchronous_result_again(keyless, report):
    task_id = ok(keyless.form("/file_parse", report, backend="pipeline"))["task_id"]
    [result] = ok(keyless.get(f"/tasks/{task_id}/result"))["results"].values()
    assert "sheet 1" in result["md_content"]


def test_dify(keyless, report, vlm_server):
    assert keyless.get("/docs").status_code == 200
    reply = keyless.form(
        "/file_parse",
        report,
        parse_method="auto",
        lang_list="ch",
        backend="hybrid-http-client",
        formula_enable="True",
        table_enable="True",
        server_url=vlm_server,
        return_md="True",
        return_content_list="True",
        return_images="True",
        return_middle_json="False",
        return_model_output="False",
    )
    result = ok(reply)["results"]["report"]
    assert set(result) == {"md_content", "content_list", "images"}
    [(name, uri)] = result["images"].items()
    assert Image.open(io.BytesIO(base64.b64decode(uri.split(",")[1]))).format == "JPEG"
    assert f"](images/{name})" in result["md_content"]
    assert f"images/{name}" in [item.get("img_path") for item in json.loads(result["content_list"])]
