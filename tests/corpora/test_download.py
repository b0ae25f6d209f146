import functools
import http.server
import io
import tarfile
import threading

import pytest

from sepwer import SepwerError, load_corpus
from sepwer.corpora import download, fetch_corpus
from sepwer.digest import file_digest
from sepwer.paths import EMBEDDED


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server's address, and a function that puts an archive on it."""
    (served := tmp_path / "served").mkdir()
    monkeypatch.setenv("SEPWER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def publish(extra=None, trusted=True):
        with tarfile.open(archive := served / "dev-clean.tar.gz", "w:gz", compresslevel=1) as tar:
            tar.add(EMBEDDED / "john", "LibriSpeech/dev-clean/john")
            tar.add(EMBEDDED / "SPEAKERS.TXT", "LibriSpeech/SPEAKERS.TXT")
            if extra:
                tar.addfile(tarfile.TarInfo(extra), io.BytesIO())
        if trusted:
            monkeypatch.setitem(download.ARCHIVES, "dev-clean", file_digest(archive))

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", publish
        server.shutdown()


def test_a_fetched_corpus_loads_by_name_and_is_not_fetched_again(mirror):
    url, publish = mirror
    publish()
    with pytest.raises(SepwerError, match="sepwer corpus fetch dev-clean"):
        load_corpus("dev-clean")
    folder = fetch_corpus("dev-clean", mirror=url)
    assert len(load_corpus("dev-clean").select(sex="M").utterances) == 8
    assert fetch_corpus("dev-clean", mirror=f"{url}/gone") == folder


def test_a_mirror_may_be_a_folder(mirror, tmp_path):
    _, publish = mirror
    publish()
    folder = (tmp_path / "served").rename(tmp_path / "shared disk")
    with pytest.raises(SepwerError, match=r"cannot download .*gone.*No such file"):
        fetch_corpus("dev-clean", mirror=(folder / "gone").as_uri())
    assert len(load_corpus(fetch_corpus("dev-clean", mirror=folder.as_uri())).utterances) == 8
    assert (folder / "dev-clean.tar.gz").exists()


@pytest.mark.parametrize(
    ("options", "suffix", "message"),
    [
        ({"trusted": False}, "", "does not match the known hash"),
        ({"extra": "../escaped"}, "", "safely"),
        ({}, "/gone", "404"),
    ],
)
def test_a_bad_download_leaves_nothing(mirror, tmp_path, options, suffix, message):
    url, publish = mirror
    publish(**options)
    with pytest.raises(SepwerError, match=message):
        fetch_corpus("dev-clean", parent=tmp_path / "corpora", mirror=url + suffix)
    assert [path for path in (tmp_path / "corpora").iterdir() if path.suffix != ".lock"] == []
