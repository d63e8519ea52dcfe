"""Everything that is decided before vLLM starts: weights, replicas, arguments, the lean path and advice."""

import json
import socket

import pytest

from pagemill.errors import Misconfigured
from pagemill_gpu import advice, hardware, lean, replicas, weights
from pagemill_gpu.engines.vllm_args import engine_arguments
from pagemill_gpu.hardware import GIB, Gpu, select_gpus
from pagemill_gpu.settings import GpuSettings
from pagemill_gpu.share import share_gpu

MINERU_BYTES = int(2.2 * GIB)


def gpu(gib=80, generation=9, index=0):
    return Gpu("Test GPU", f"GPU-{index}abc", index, gib * GIB, gib * GIB, generation)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"architectures": ["Qwen2VLForConditionalGeneration"]}))
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    return tmp_path


@pytest.mark.parametrize(
    ("gib", "cpus", "limit", "expected"),
    [(80, 16, None, 4), (80, 4, None, 1), (24, 16, None, 2), (80, 16, 24, 2), (10, 16, None, 1)],
)
def test_replicas_fit_the_memory_and_the_cpus(gib, cpus, limit, expected):
    share = share_gpu(GpuSettings(gpu_memory_gb=limit), gpu(gib), MINERU_BYTES, cpus)
    assert share.replicas == expected
    assert share.kv_cache_bytes >= GIB
    assert share.replicas * (share.kv_cache_bytes + MINERU_BYTES + 4 * GIB) <= (limit or gib) * GIB


def test_too_many_replicas_are_refused_with_the_figures():
    with pytest.raises(Misconfigured, match=r"4 replica\(s\) need .* GiB on the Test GPU"):
        share_gpu(GpuSettings(replicas=4), gpu(24), MINERU_BYTES, 16)


def test_every_visible_gpu_gets_replicas_of_its_own(folder, monkeypatch):
    monkeypatch.setattr(replicas, "usable_gpus", lambda: [gpu(index=1), gpu(index=3)])
    plan = replicas.plan_replicas(GpuSettings(weights=str(folder), replicas=2))
    assert [environment["CUDA_VISIBLE_DEVICES"] for environment in plan] == ["1", "1", "3", "3"]


@pytest.mark.parametrize(
    ("settings", "card", "pages"),
    [
        ({}, gpu(), ["170"] * 3),
        ({}, gpu(24), [None] * 2),
        ({}, gpu(generation=12), [None] * 4),
        ({"lean": False}, gpu(), [None] * 4),
        ({"replicas": 4}, gpu(), [None] * 4),
        ({"pages_in_flight": 128}, gpu(), [None] * 4),
        ({"kv_cache_gb": 4}, gpu(), [None] * 4),
    ],
)
def test_fewer_lean_replicas_take_the_pages_of_four_unless_the_operator_chose(
    settings, card, pages, folder, monkeypatch
):
    monkeypatch.setattr(replicas, "usable_gpus", lambda: [card])
    monkeypatch.setattr(replicas, "cpu_limit", lambda: 16)
    monkeypatch.setattr(replicas.weights, "size_bytes", lambda _: MINERU_BYTES)
    monkeypatch.setattr(hardware, "vllm_installed", lambda: True)
    monkeypatch.setattr(lean, "version", lambda _: "0.26.0")
    plan = replicas.plan_replicas(GpuSettings(weights=str(folder), **settings))
    assert [environment.get("PAGEMILL_PAGES_IN_FLIGHT") for environment in plan] == pages
    assert replicas.in_usual_replicas(plan) == (2 if card.total_bytes == 24 * GIB else 4)


@pytest.mark.parametrize(
    ("settings", "largest"),
    [
        ({}, 512),
        ({"pages_in_flight": 170}, 704),
        ({"pages_in_flight": 999}, 1024),
        ({"pages_in_flight": 256, "max_num_seqs": 256}, 512),
        ({"pages_in_flight": 256, "vllm_args": {"cudagraph_capture_sizes": [8]}}, 8),
    ],
)
def test_more_pages_in_flight_get_larger_cuda_graphs(settings, largest, folder):
    assert max(engine_arguments(GpuSettings(**settings), folder, gpu())["cudagraph_capture_sizes"]) == largest


@pytest.mark.parametrize(("visible", "expected"), [(None, [0, 1, 2]), ("2, 0", [2, 0]), ("GPU-1a", [1]), ("", [])])
def test_cuda_visible_devices_is_honoured(visible, expected):
    assert [found.index for found in select_gpus([gpu(index=index) for index in range(3)], visible)] == expected


def test_an_old_driver_is_named(monkeypatch):
    monkeypatch.setattr(hardware, "_driver_version", lambda: "550.54.15")
    with pytest.raises(Misconfigured, match=r"550\.54\.15.*580"):
        replicas.plan_replicas(GpuSettings())


def test_any_vllm_argument_passes_through_and_wins(folder, monkeypatch):
    monkeypatch.setenv("PAGEMILL_VLLM_ARGS", '{"max_num_seqs": 7, "swap_space": 2}')
    monkeypatch.setenv("PAGEMILL_MAX_NUM_BATCHED_TOKENS", "4096")
    arguments = engine_arguments(GpuSettings.load(), folder, gpu())
    assert (arguments["max_num_seqs"], arguments["swap_space"], arguments["max_num_batched_tokens"]) == (7, 2, 4096)


def test_a_gpu_without_bfloat16_gets_float32_not_float16(folder):
    assert engine_arguments(GpuSettings(), folder, gpu(generation=7))["dtype"] == "float32"


@pytest.mark.parametrize(
    ("settings", "card", "version", "reason"),
    [
        ({}, gpu(), "0.26.0", None),
        ({}, gpu(), "0.27.1", "the lean path does not know vLLM 0.27.1"),
        ({}, gpu(generation=12), "0.26.0", "the lean path does not know the Test GPU"),
        ({"dtype": "float32"}, gpu(), "0.26.0", "the model does not run in bfloat16"),
        ({"vllm_args": {"quantization": "fp8"}}, gpu(), "0.26.0", "quantization is set"),
    ],
)
def test_the_lean_path_is_taken_only_where_it_is_known(settings, card, version, reason, folder):
    assert lean.obstacle(engine_arguments(GpuSettings(**settings), folder, card), card, version) == reason


def as_idefics3(folder, **steps):
    (folder / "config.json").write_text(json.dumps({"architectures": [lean.IDEFICS3]}))
    (folder / "preprocessor_config.json").write_text(json.dumps({"do_resize": True, **steps}))
    return engine_arguments(GpuSettings(), folder, gpu())


def test_granite_takes_the_lean_path_on_four_stock_engines(folder, monkeypatch):
    arguments = as_idefics3(folder)
    assert lean.obstacle(arguments, gpu(), "0.26.0") is None
    assert lean.engine_arguments(arguments) == arguments
    monkeypatch.setattr(replicas, "usable_gpus", lambda: [gpu()])
    monkeypatch.setattr(replicas, "cpu_limit", lambda: 16)
    monkeypatch.setattr(hardware, "vllm_installed", lambda: True)
    monkeypatch.setattr(lean, "version", lambda _: "0.26.0")
    assert len(replicas.plan_replicas(GpuSettings(weights=str(folder)))) == 4


def test_a_model_that_prepares_its_images_otherwise_takes_the_stock_path(folder):
    assert "leaves out a step" in lean.obstacle(as_idefics3(folder, do_image_splitting=False), gpu(), "0.26.0")


@pytest.mark.parametrize(
    ("settings", "word"),
    [
        ({"max_num_batched_tokens": 512}, "512"),
        ({"vllm_args": {"max_num_batched_tokens": 512}}, "512"),
        ({"vllm_args": {"tensor_parallel_size": 2}}, "tensor_parallel_size"),
        ({"dtype": "float16"}, "float16"),
    ],
)
def test_settings_known_to_hurt_are_warned_of(settings, word):
    (warning,) = advice.warnings(GpuSettings(**settings))
    assert word in warning


def test_an_unreachable_hub_names_the_alternatives(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(Misconfigured, match=r"cannot be reached.*modelscope.*HF_ENDPOINT.*PAGEMILL_WEIGHTS"):
            weights.fetch(GpuSettings(weights="nobody/nothing"))


def test_a_mistyped_folder_is_not_taken_for_a_hub_id(tmp_path):
    with pytest.raises(Misconfigured, match="neither a folder nor a hub id"):
        weights.locate(GpuSettings(weights=str(tmp_path / "missing")), download=True)


def test_a_result_names_the_weights_without_showing_where_they_are(folder):
    assert weights.public_name(GpuSettings(weights=f"{folder}/")) == folder.name
    assert weights.public_name(GpuSettings(weights="owner/model")) == "owner/model"


def test_the_revision_follows_the_weights(folder):
    before = weights.revision(folder)
    (folder / "model.safetensors").write_bytes(b"retrained")
    assert weights.revision(folder) != before
