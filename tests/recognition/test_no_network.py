"""With a hub that hangs up on every call, and nothing to say that the machine is offline."""

import os
import socketserver
import subprocess
import sys
import threading

import pytest

from sepwer import Whisper


@pytest.fixture
def calls(monkeypatch):
    Whisper().prepare()  # downloads it
    calls = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda *call: calls.append(call)) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_address[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield calls
        hub.shutdown()


def run(folder, **variables):
    options = "--mixing=instantaneous --scenes=1 --methods=fastica --jobs=0 --cache=store --out=run"
    command = [sys.executable, "-m", "sepwer", "run", *options.split()]
    environment = os.environ | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_downloaded_model_runs_without_a_call(calls, tmp_path):
    assert run(tmp_path).returncode == 0
    assert (tmp_path / "run/results.csv").exists() and not calls


def test_a_missing_model_is_named_before_any_work(calls, tmp_path):
    result = run(tmp_path, HF_HUB_CACHE=str(tmp_path / "empty"))
    assert result.returncode == 2 and calls and "Traceback" not in result.stderr
    assert "'openai/whisper-base.en' is no folder, and cannot be fetched" in result.stderr
    assert not (tmp_path / "run").exists() and not (tmp_path / "store").exists()
