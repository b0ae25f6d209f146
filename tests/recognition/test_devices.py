"""The choice of a device, with a made-up driver: no test needs a GPU, or uses one."""

import ctypes
import subprocess
from types import SimpleNamespace

import ctranslate2
import pytest

from sepwer import HuggingFace, SepwerError, Whisper, load_corpus
from sepwer.audio import read_mono
from sepwer.errors import SepwerWarning
from sepwer.models import devices
from sepwer.recognition import listen


def pretend(monkeypatch, *gigabytes):
    """A driver with GPUs of these sizes, on a machine with 16 cores."""

    def get(handle, index):
        handle._obj.value = index
        return 0 if index < len(gigabytes) else 101

    def size(total, handle):
        total._obj.value = gigabytes[handle.value] * 10**9
        return 0

    driver = SimpleNamespace(cuInit=lambda _: 0, cuDeviceGet=get, cuDeviceTotalMem_v2=size)
    fake = SimpleNamespace(**vars(ctypes) | {"CDLL": lambda _: driver})
    monkeypatch.setattr(devices, "ctypes", fake)
    monkeypatch.setattr("os.cpu_count", lambda: 16)


def test_without_a_gpu_the_default_is_the_cpu_and_asking_for_one_is_refused():
    assert Whisper().describe() == Whisper(device="cpu").describe()
    with pytest.raises(SepwerError, match="no device cuda:1 here"):
        Whisper(device="cuda:1").load()
    with pytest.raises(SepwerError, match="auto, cpu, cuda or cuda:N"):
        HuggingFace("any/model", device="gpu")


def test_a_gpu_on_which_the_recogniser_fails_is_passed_over(monkeypatch):
    pretend(monkeypatch, 8)  # the trial's process does not see it
    with pytest.warns(SepwerWarning, match="runs on the CPU.*no device cuda"):
        assert Whisper().describe()["device"] == "cpu"


def test_a_gpu_that_passes_the_trial_is_the_default_with_its_own_transcripts(monkeypatch):
    on_cpu = Whisper().fingerprint
    pretend(monkeypatch, 8)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(returncode=0))
    whisper = Whisper()
    assert (whisper.describe()["device"], whisper.describe()["window"]) == ("cuda", "full")
    assert whisper.fingerprint != on_cpu


def test_workers_and_batches_grow_with_the_gpu_and_give_the_same_text(monkeypatch):
    pretend(monkeypatch, 2, 80)
    small, large = (Whisper("tiny.en", device=f"cuda:{index}") for index in (0, 1))
    assert small.max_workers == 1 < 16 < large.max_workers
    assert small.load().batch_seconds == 30 < 300 < large.load().batch_seconds

    clips = [read_mono(u.path, sample_rate=16_000) for u in load_corpus().utterances[:2]]
    expected = listen(Whisper("tiny.en", device="cpu").load(), clips)
    real = ctranslate2.models.Whisper
    monkeypatch.setattr(ctranslate2.models, "Whisper", lambda folder, **_: real(folder))
    assert listen(large.load(), clips) == expected
