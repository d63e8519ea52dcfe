import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/api.md").read_text()


def test_the_examples_run(keyless_api, report, tmp_path):
    shutil.copy(report, tmp_path / "report.pdf")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL))
    environment = {**os.environ, "URL": str(keyless_api.base_url).rstrip("/"), "no_proxy": "127.0.0.1"}
    run = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert "sheet 3" in (tmp_path / "report.md").read_text()
    assert "report.json" in zipfile.ZipFile(tmp_path / "report.zip").namelist()
    assert b"event: status" in run.stdout


def test_every_code_that_the_api_raises_is_listed():
    sources = [*(ROOT / "api/pagemill_api").glob("*.py"), *(ROOT / "api/pagemill_api/routes").glob("*.py")]
    raised = r'[.}]",\s+"([a-z]+_[a-z_]+)",?\s*\)|code = "(\w+)"'
    codes = {"".join(found) for source in sources for found in re.findall(raised, source.read_text())}
    assert len(codes) > 8
    assert [code for code in codes - {"forbidden"} if f"`{code}`" not in MANUAL] == []
