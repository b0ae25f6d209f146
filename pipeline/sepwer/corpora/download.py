"""Fetching LibriSpeech from OpenSLR."""

import http.client
import shutil
import tarfile
import tempfile
import urllib.request
from pathlib import Path

from sepwer.digest import file_digest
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
            _download(url, archive)
            require(file_digest(archive) == ARCHIVES[name], f"{url}: wrong checksum; try again")
            try:
                with tarfile.open(archive) as tar:
                    tar.extractall(scratch, filter="data")
            except tarfile.TarError as error:
                raise SepwerError(f"{url}: cannot be unpacked safely ({error})") from None
            Path(scratch, "LibriSpeech").rename(target)
    return target


def _download(url: str, path: Path) -> None:
    from rich.console import Console
    from rich.progress import wrap_file

    try:
        with urllib.request.urlopen(url, timeout=60) as response, path.open("wb") as file:
            size = int(response.headers.get("Content-Length", 0))
            console = Console(stderr=True)
            with wrap_file(response, size, description=path.name, console=console) as reader:
                shutil.copyfileobj(reader, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise SepwerError(f"cannot download {url}: {error}") from None
