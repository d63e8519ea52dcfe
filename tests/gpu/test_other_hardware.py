"""What Pagemill makes of the driver's answers about each kind of card."""

import json
from dataclasses import dataclass, field
from types import SimpleNamespace

import psutil
import pynvml
import pytest

from pagemill.errors import Misconfigured
from pagemill_cli.model_choice import choose_model
from pagemill_gpu import hardware, lean, replicas, weights
from pagemill_gpu.engines.vllm_args import engine_arguments
from pagemill_gpu.hardware import GIB
from pagemill_gpu.settings import GpuSettings

NOT_SUPPORTED, NO_PERMISSION, NOT_FOUND, LOST = (
    pynvml.NVMLError(getattr(pynvml, f"NVML_ERROR_{name}"))
    for name in ("NOT_SUPPORTED", "NO_PERMISSION", "NOT_FOUND", "GPU_IS_LOST")
)


@dataclass
class Device:
    name: str
    capability: tuple | Exception
    mib: int | Exception
    free_mib: int | None = None
    slices: dict = field(default_factory=dict)
    uuid: str = "GPU-1"
    mig_mode: list | None = None


def divided(*numbers):
    """The slices' memory is from Telegraf's recording, and the refusal from users of nvidia-container-toolkit."""
    name = "NVIDIA A100-SXM4-80GB"
    slices = {n: Device(f"{name} MIG 1g.20gb", NOT_SUPPORTED, 19968, 19955, uuid=f"MIG-{n}") for n in numbers}
    return Device(name, (8, 0), NO_PERMISSION, slices=slices, mig_mode=[1, 1])


# Recorded from NVML, with driver 580.
H100 = Device("NVIDIA H100 80GB HBM3", (9, 0), 81559, 81079, mig_mode=[0, 0])
# As `nvidia-smi` gave them in the recordings of Telegraf's plug-in for it. Those lack the compute capability.
T4 = Device("Tesla T4", (7, 5), 15360, 13939)
RTX_2070 = Device("NVIDIA GeForce RTX 2070", (7, 5), 8192, 7786)
BUSY_RTX_PRO = Device("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", (12, 0), 97887, 31531)
# As an owner recorded it for the nvitop project, with the host's memory.
SPARK = Device("NVIDIA GB10", (12, 1), NOT_SUPPORTED)
SPARK_MEMORY = SimpleNamespace(total=127600748 << 10, available=118566368 << 10)
# From NVIDIA's documentation.
V100 = Device("Tesla V100-SXM2-32GB", (7, 0), 32768)
RTX_4060 = Device("NVIDIA GeForce RTX 4060", (8, 9), 8188)
B200 = Device("NVIDIA B200", (10, 0), 183359)


def given(answer):
    if isinstance(answer, Exception):
        raise answer
    return answer


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Call it with the cards. It gives settings whose weights are of MinerU2.5's size."""

    def build(*cards, **settings):
        driver = {
            "GetCount": lambda: len(cards),
            "GetHandleByIndex": cards.__getitem__,
            "GetName": lambda device: device.name,
            "GetUUID": lambda device: device.uuid,
            "GetCudaComputeCapability": lambda device: given(device.capability),
            "GetMemoryInfo": lambda device: SimpleNamespace(
                total=given(device.mib) << 20, free=(device.free_mib or device.mib - 400) << 20
            ),
            "GetMigMode": lambda device: given(device.mig_mode or NOT_SUPPORTED),
            "GetMaxMigDeviceCount": lambda _: 7,
            "GetMigDeviceHandleByIndex": lambda device, number: given(device.slices.get(number, NOT_FOUND)),
        }
        for name, answer in driver.items():
            monkeypatch.setattr(pynvml, f"nvmlDevice{name}", answer)
        return GpuSettings(weights=str(tmp_path), **settings)

    (tmp_path / "config.json").write_text(json.dumps({"architectures": ["Qwen2VLForConditionalGeneration"]}))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(hardware, "_driver_version", lambda: "580.95.05")
    monkeypatch.setattr(hardware, "vllm_installed", lambda: True)
    monkeypatch.setattr(lean, "version", lambda _: "0.26.0")
    monkeypatch.setattr(weights, "size_bytes", lambda _: int(2.2 * GIB))
    monkeypatch.setattr(replicas, "cpu_limit", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SPARK_MEMORY)
    return build


def devices(settings):
    return [environment["CUDA_VISIBLE_DEVICES"] for environment in replicas.plan_replicas(settings)]


@pytest.mark.parametrize(
    ("card", "count", "dtype", "tokens", "attention"),
    [
        (H100, 3, "bfloat16", 16384, None),
        (T4, 1, "float32", 16384, None),
        (RTX_4060, 1, "bfloat16", 4096, None),
        (divided(3), 1, "bfloat16", 16384, None),
        (B200, 4, "bfloat16", 16384, "TRITON_ATTN"),
        (BUSY_RTX_PRO, 3, "bfloat16", 16384, None),
        (SPARK, 4, "bfloat16", 16384, None),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_card_gets_defaults_that_fit_it(machine, tmp_path, card, count, dtype, tokens, attention):
    settings = machine(card)
    assert devices(settings) == ["0"] * count
    arguments = engine_arguments(settings, tmp_path, hardware.visible_gpus()[0])
    assert (arguments["dtype"], arguments["max_num_batched_tokens"]) == (dtype, tokens)
    assert arguments.get("attention_backend") == attention


def test_with_unified_memory_half_of_what_is_free_is_left_to_the_host(machine):
    machine(SPARK)
    assert hardware.visible_gpus()[0].free_bytes == SPARK_MEMORY.available // 2


def test_a_small_card_keeps_the_step_size_that_the_operator_set(machine, tmp_path):
    settings = machine(RTX_4060, max_num_batched_tokens=6000)
    assert engine_arguments(settings, tmp_path, hardware.visible_gpus()[0])["max_num_batched_tokens"] == 6000


def test_slices_of_one_card_are_told_apart_by_their_ids(machine, monkeypatch):
    settings = machine(divided(0, 2))
    assert devices(settings) == ["MIG-0", "MIG-2"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-2")
    assert devices(settings) == ["MIG-2"]


def test_a_card_that_is_too_old_gives_mode_fast_and_the_reason(machine):
    assert str(choose_model(machine(V100))) == (
        "Mode fast: the Tesla V100-SXM2-32GB has compute capability 7.0, and vLLM needs 7.5."
    )
    with pytest.raises(Misconfigured, match=r"V100.*7\.5.*mode fast"):
        devices(machine(V100))


def test_8_gb_without_bfloat16_are_too_little_and_the_start_says_so(machine):
    with pytest.raises(
        Misconfigured, match=r"need 8\.\d GiB on the NVIDIA GeForce RTX 2070, and 7\.4 GiB is available"
    ):
        devices(machine(RTX_2070))


def test_an_old_or_failed_card_does_not_stop_the_others(machine):
    assert devices(machine(V100, Device("NVIDIA L4", LOST, LOST), T4)) == ["2"]
