"""The choice of a device, with made-up answers from PyTorch: no test needs a GPU, or uses one."""

import pytest
import torch

from sepwer import HuggingFace, SepwerError, Whisper
from sepwer.errors import SepwerWarning
from sepwer.models import devices
from sepwer.recognition.whisper import engine
from sepwer.recognition.whisper.arithmetic import Arithmetic


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(devices, "library_version", lambda name: "2.13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


def test_without_a_gpu_the_default_is_the_cpu_and_asking_for_one_is_refused():
    assert Whisper().describe() == Whisper(device="cpu").describe()
    with pytest.raises(SepwerError, match="no device cuda:1 here"):
        Whisper(device="cuda:1").load()
    with pytest.raises(SepwerError, match="auto, cpu, cuda or cuda:N"):
        HuggingFace("any/model", device="gpu")


def test_a_gpu_on_which_pytorch_fails_is_passed_over(gpu, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("no kernel image")

    monkeypatch.setattr(torch, "ones", fail)
    with pytest.warns(SepwerWarning, match="runs on the CPU.*no kernel image"):
        assert Whisper().chosen_device == "cpu"


def test_a_gpu_that_works_is_the_default_with_one_copy_and_its_own_transcripts(gpu, monkeypatch):
    monkeypatch.setattr(devices, "require_device", lambda device: None)
    whisper = Whisper(window="full")
    assert (whisper.describe()["device"], whisper.max_workers) == ("cuda", 1)
    assert whisper.fingerprint != Whisper(window="full", device="cpu").fingerprint


def test_batches_grow_with_free_memory(tiny, monkeypatch):
    def batches(gigabytes):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda index: (int(gigabytes * 1e9), 0))
        half = Arithmetic(torch.device("cuda"), torch.float16)
        return engine._batches(tiny.checkpoint.dimensions, half)

    assert [batches(size) for size in (0.01, 1, 80)] == [(1, 1), (41, 1), (256, 152)]
