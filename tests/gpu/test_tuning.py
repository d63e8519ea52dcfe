import os
import subprocess
import sys
from pathlib import Path

import pytest

from pagemill.errors import Misconfigured
from pagemill_gpu.profile import Profile, Tuning
from pagemill_gpu.settings import GpuSettings
from pagemill_gpu.tuning import Trial, search
from tests.support.pdfs import text_pdf

START = Tuning(replicas=1, max_num_batched_tokens=16384, max_num_seqs=1024, prefix_caching=True)


def test_the_search_keeps_real_gains_and_survives_a_trial_that_fails():
    def run(tuning):
        if tuning.replicas == 4:
            raise Misconfigured("out of memory")
        return Trial(tuning, 5 * tuning.replicas + (0.01 if tuning.max_num_seqs == 256 else 0))

    trials, bests = zip(*search(START, {"replicas": [1, 2, 4], "max_num_seqs": [256, 1024]}, run), strict=True)
    assert [(trial.tuning.replicas, trial.tuning.max_num_seqs, trial.failure) for trial in trials] == [
        (1, 1024, None),
        (2, 1024, None),
        (4, 1024, "out of memory"),
        (2, 256, None),
    ]
    assert bests[-1] == trials[1]


def test_a_profile_replaces_defaults_but_not_what_the_operator_set(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEMILL_DATA_DIR", str(tmp_path))
    tuning = START.model_copy(update={"replicas": 5, "max_num_seqs": 64})
    Profile(gpu="Test GPU", pages_per_second=9, tuning=tuning).write(GpuSettings.load().profile_path)
    monkeypatch.setenv("PAGEMILL_MAX_NUM_SEQS", "99")
    assert (GpuSettings.load().replicas, GpuSettings.load().max_num_seqs) == (5, 99)
    assert GpuSettings(model="markdown").replicas is None


def test_a_profile_without_pages_in_flight_keeps_the_usual_number(tmp_path):
    (tmp_path / "profile-mineru.json").write_text(
        '{"format": 1, "gpu": null, "pages_per_second": 9, "tuning": '
        '{"replicas": 3, "max_num_batched_tokens": 8192, "max_num_seqs": 256, "prefix_caching": true}}'
    )
    settings = GpuSettings(data_dir=tmp_path)
    assert (settings.replicas, settings.pages_in_flight) == (3, 128)


@pytest.mark.parametrize(
    ("content", "fault"),
    [(b"{", "Invalid JSON"), (b"\xff\xfe{", "UTF-8"), (b'{"gpu": null, "pages_per_second": "x"}', "pages_per_second")],
)
def test_a_spoilt_profile_is_named_with_its_fault(content, fault, tmp_path):
    (tmp_path / "profile-mineru.json").write_bytes(content)
    with pytest.raises(Misconfigured, match=rf"profile-mineru\.json is not a profile \(.*{fault}"):
        GpuSettings(data_dir=tmp_path)


@pytest.mark.slow
def test_tune_prints_its_trials_and_saves_a_profile(tmp_path):
    environment = {
        "PAGEMILL_DATA_DIR": str(tmp_path),
        "PAGEMILL_ENGINE": "tests.support.fake_engine:start",
        "PAGEMILL_CANARY": "false",
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    flags = ["--pages", "6", "--replicas", "1,2", "--batched-tokens", "", "--seqs", "", "--pages-in-flight", "128,3"]
    command = [sys.executable, "-m", "pagemill_cli", "tune", text_pdf(tmp_path / "a.pdf", pages=2), *flags]
    printed = subprocess.run(
        command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    assert (printed.count("16384"), printed.count("best"), printed.count("failed")) == (4, 1, 0)
    assert GpuSettings(data_dir=tmp_path).replicas in (1, 2)
