"""Models on Hugging Face. The network is used only while files may be missing."""

import re
from pathlib import Path

from sepwer.digest import digest
from sepwer.errors import SepwerError, require
from sepwer.models import notebook
from sepwer.models.weights import weight_files, weight_names

_DESCRIPTION = re.compile(r"[^/]*\.(json|txt|model)|README\.md")


def fetch_model(repository: str) -> Path:
    """The local folder, with one set of weights, the settings, the tokeniser and the card."""
    from huggingface_hub import try_to_load_from_cache

    require(
        re.fullmatch(r"\w([\w.-]*\w)?/\w([\w.-]*\w)?", repository, re.ASCII),
        f"model {repository!r} is no folder, and no name of a Hugging Face repository",
    )
    config = try_to_load_from_cache(repository, "config.json")
    folder = Path(config).parent if isinstance(config, str) else None
    if folder:
        wanted = notebook.recall("files", digest(repository, folder.name))
        if wanted and all((folder / name).exists() for name in wanted):
            return folder
    try:
        return _download(repository, folder.name if folder else None)
    except SepwerError:
        raise
    except Exception as error:  # the client passes on its HTTP library's errors, which vary
        cause = _cause(repository, error)
        if not folder or wanted:
            raise SepwerError(cause) from None
    try:  # another program downloaded it, and without the hub its weights alone can be checked
        weight_files(folder, model=repository)
    except SepwerError as error:
        raise SepwerError(f"{error}; {cause}") from None
    return folder


def revision_of(folder: Path) -> str | None:
    """The commit of a folder in Hugging Face's cache."""
    return folder.name if folder.parent.name == "snapshots" else None


def _download(repository: str, revision: str | None) -> Path:
    """A model that is partly here is completed at the same revision, so its numbers stay."""
    from huggingface_hub import model_info, snapshot_download

    names = [file.rfilename for file in model_info(repository, revision=revision).siblings or ()]
    require("config.json" in names, f"model {repository!r} has no config.json of transformers")
    wanted = [*filter(_DESCRIPTION.fullmatch, names), *weight_names(names, model=repository)]
    folder = Path(snapshot_download(repository, revision=revision, allow_patterns=wanted))
    notebook.note("files", digest(repository, folder.name), wanted)
    return folder


def _cause(repository: str, error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

    if isinstance(error, GatedRepoError):
        return (
            f"model {repository!r} is gated: accept its terms on Hugging Face, then log in with "
            "`hf auth login` or set HF_TOKEN"
        )
    if isinstance(error, RepositoryNotFoundError):
        return (
            f"model {repository!r} is no folder, and Hugging Face has no such repository: check "
            "the spelling, or log in if it is private"
        )
    reason = str(error).strip().partition("\n")[0]
    return f"model {repository!r} is no folder, and cannot be fetched from Hugging Face: {reason}"
