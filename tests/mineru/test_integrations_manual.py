import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.processes import ROOT

MANUAL = (ROOT / "docs/integrations.md").read_text()


@pytest.fixture
def run_examples(deployment, report, tmp_path):
    def run(language, *interpreter):
        shutil.copy(report, tmp_path)
        script = "\n".join(re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL))
        environment = {**os.environ, "URL": deployment.url, "no_proxy": "127.0.0.1"}
        done = subprocess.run([*interpreter, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run


def test_the_shell_examples_run(run_examples, tmp_path):
    run_examples("sh", "bash", "-euo", "pipefail")
    assert "Barley" in json.loads((tmp_path / "report.json").read_text())["results"]["report"]["content_list"]
    assert "report/hybrid_auto/report.md" in zipfile.ZipFile(tmp_path / "report.zip").namelist()


def test_the_python_example_runs(run_examples):
    assert re.findall(r"sheet \d", run_examples("python", sys.executable)) == ["sheet 1", "sheet 3"]
