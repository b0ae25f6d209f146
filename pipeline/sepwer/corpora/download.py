"""Fetching LibriSpeech from OpenSLR."""

import shutil
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from sepwer.errors import SepwerError, require
from sepwer.paths import cache_home

MIRROR = "https://www.openslr.org/resources/12"
ARCHIVES = {  # name -> SHA-256
    "test-clean": "39fde525e59672dc6d1551919b1478f724438a95aa55f874b576be21967e6c23",
    "dev-clean": "76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3",
}


def fetched_folder(name: str, parent: Path | None = None) -> Path:
    return (parent or cache_home() / "corpora") / name


def fetch_corpus(name: str, *, parent: Path | None = None, mirror: str = MIRROR) -> Path:
    """Download, verify and unpack an archive, once. Its folder appears whole or not at all."""
    from filelock import FileLock

    require(name in ARCHIVES, f"cannot fetch {name!r}; choose from {', '.join(ARCHIVES)}")
    target = fetched_folder(name, parent)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{name}.lock")):
        if target.exists():
            require((target / name).is_dir(), f"{target} is in the way: it is not that corpus")
            return target
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
            archive = Path(scratch, f"{name}.tar.gz")
            url = f"{mirror.rstrip('/')}/{archive.name}"
            _download(url, ARCHIVES[name], archive)
            try:
                # pooch's own Untar lets files out of the folder before Python 3.12.
                with tarfile.open(archive) as tar:
                    tar.extractall(scratch, filter="data")
            except tarfile.TarError as error:
                raise SepwerError(f"{url}: cannot be unpacked safely ({error})") from None
            Path(scratch, "LibriSpeech").rename(target)
    return target


def _download(url: str, sha256: str, archive: Path) -> None:
    import ftplib

    import pooch

    copy = _copy if url.startswith("file:") else None  # pooch knows only the network's protocols
    try:
        pooch.retrieve(url, sha256, archive.name, archive.parent, downloader=copy, progressbar=True)
    except (OSError, ValueError, ftplib.Error) as error:
        raise SepwerError(f"cannot download {url}: {error}") from None


def _copy(url: str, file: str, _: object) -> None:
    from urllib.request import url2pathname

    shutil.copyfile(url2pathname(urlsplit(url).path), file)
