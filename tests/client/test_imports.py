"""What is quick stays quick by not loading what is slow."""

import subprocess
import sys

import pytest

HEAVY = {
    *("pymupdf", "pymupdf4llm", "onnxruntime", "rapidocr", "docvortex", "numpy", "PIL", "torch", "vllm"),
    *("celery", "redis", "fastapi", "obstore"),
}


@pytest.mark.parametrize(
    ("statement", "also_absent"),
    [("from pagemill import *", set()), ("import pagemill_cli.main", {"httpx", "pydantic_settings"})],
)
def test_no_pdf_model_or_server_library_is_loaded(statement, also_absent):
    listed = subprocess.check_output([sys.executable, "-c", f"{statement}\nimport sys; print(*sys.modules)"], text=True)
    assert "pagemill" in listed.split()
    assert not set(listed.split()) & (HEAVY | also_absent)
