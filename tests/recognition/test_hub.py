"""Fetching models, from a made-up hub."""

from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

from sepwer import SepwerError
from sepwer.models.hub import fetch_model

SHARDS = [f"model-0000{n}-of-00002.safetensors" for n in (1, 2)]
WANTED = ["config.json", "tokenizer.json", "README.md", *SHARDS]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = SimpleNamespace(folder=tmp_path / "snapshots" / "abc", error=None, revisions=[])
    hub.folder.mkdir(parents=True)

    def cached(repository, name):
        return str(hub.folder / name) if (hub.folder / name).exists() else None

    def listed(repository, revision):
        if hub.error:
            raise hub.error
        names = [*WANTED, "pytorch_model.bin", "onnx/config.json"]
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in names])

    def download(repository, revision, allow_patterns):
        hub.revisions.append(revision)
        for name in allow_patterns:
            (hub.folder / name).touch()
        return hub.folder

    monkeypatch.setenv("SEPWER_HOME", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    monkeypatch.setattr(huggingface_hub, "model_info", listed)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return hub


@pytest.mark.parametrize("missing", WANTED[1:])
def test_a_partly_downloaded_model_is_completed_at_its_revision_once(hub, missing):
    for name in set(WANTED) - {missing}:
        (hub.folder / name).touch()
    assert {file.name for file in fetch_model("some/model").iterdir()} == set(WANTED)
    fetch_model("some/model")
    assert hub.revisions == ["abc"]


def test_without_the_hub_a_missing_shard_is_the_cause(hub):
    hub.error = ConnectionError("no route")
    for name in WANTED[:-1]:
        (hub.folder / name).touch()
    with pytest.raises(SepwerError, match=r"1 of its 2 shards.*no route"):
        fetch_model("some/model")


@pytest.mark.parametrize(
    ("kind", "cause"), [(GatedRepoError, "is gated"), (RepositoryNotFoundError, "the spelling")]
)
def test_a_refusal_gets_its_own_cause(hub, kind, cause):
    hub.error = kind.__new__(kind)
    with pytest.raises(SepwerError, match=cause):
        fetch_model("some/model")
