"""The run folder's files, and who may overwrite them."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerError, require
from sepwer.results.files import read_versioned

FORMAT = 3  # migration.py reads the earlier ones
RESULTS, SUMMARY, DESCRIPTION = "results.csv", "summary.csv", "run.json"
PAGE, EXAMPLES = "report.html", "examples.zip"
# These choose how a model is run, which differs between machines and adds only noise.
_WAYS_OF_RUNNING = {"engine", "window", "precision", "device"}


def read_description(folder: Path) -> dict[str, Any]:
    keys = {"methods", "recognizers", "scenes"}
    return read_versioned(folder / DESCRIPTION, what="run description", newest=FORMAT, keys=keys)


def recognizer_identity(settings: Any) -> dict[str, Any]:
    """What of its entry in run.json makes it this recogniser, on any machine."""
    if not isinstance(settings, Mapping):
        return {"settings": settings}
    # Weights are known by their hashes, wherever they lie.
    ignored = _WAYS_OF_RUNNING | ({"model", "revision"} if "weights" in settings else set())
    return {name: value for name, value in settings.items() if name not in ignored}


def same_recognizer(first: Any, second: Any) -> bool:
    """By `identity` where both have one. Release 0.1.0 recorded only the hash of the files."""
    entries = recognizer_identity(first), recognizer_identity(second)
    ignored = "weights" if all("identity" in entry for entry in entries) else "identity"
    first, second = ({k: v for k, v in entry.items() if k != ignored} for entry in entries)
    return bool(first == second)


def check_place(folder: Path) -> None:
    """Refuse a folder that cannot be made or written."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    require(nearest.is_dir(), f"{nearest}: is not a folder, so the run cannot be written there")
    require(os.access(nearest, os.W_OK), f"{nearest}: no permission to write the run there")


def check_run_folder(folder: Path, description: Mapping[str, Any]) -> None:
    """Refuse a folder in which this run would overwrite a user's files or another experiment.

    A recogniser that is not yet prepared is described as None, and passes for any of its name.
    """
    check_place(folder)
    names = (RESULTS, SUMMARY, DESCRIPTION, PAGE, EXAMPLES)
    present = [name for name in names if (folder / name).exists()]
    if not present:
        return
    advice = "choose another folder with --out"
    try:
        earlier = read_description(folder)
    except SepwerError:
        raise SepwerError(
            f"{folder}: holds a {present[0]} that is not from a run of this sepwer; {advice}"
        ) from None
    if loss := next(_losses(earlier, description), None):
        raise SepwerError(f"{folder}: holds another experiment ({loss}); {advice}, or delete it")


def refuse_foreign_report(folder: Path) -> None:
    """For a recipe that is about to write its table and plots into a folder that is not its own."""
    for taken in (*folder.glob("table.md"), *folder.glob("plot*.png")):
        raise SepwerError(f"{taken}: is not from this experiment; choose another folder with --out")


def _losses(earlier: Mapping[str, Any], coming: Mapping[str, Any]) -> Iterator[str]:
    """The earlier run's rows that the coming run would not make again."""
    kept = {scene["fingerprint"] for scene in coming["scenes"].values()}
    if lost := sum(scene["fingerprint"] not in kept for scene in earlier["scenes"].values()):
        yield f"{lost} of its {len(earlier['scenes'])} scenes are not in this one"
    for label, method in earlier["methods"].items():
        if label not in coming["methods"]:
            yield f"its method {label} is not in this one"
        elif coming["methods"][label] != method:
            yield f"its {label} is {method}"
    for name, recognizer in earlier["recognizers"].items():
        if name not in coming["recognizers"]:
            yield f"its recogniser {name} is not in this one"
        elif (new := coming["recognizers"][name]) and not same_recognizer(new, recognizer):
            yield f"its recogniser {name} is another model"
    taps = [run.get("scoring", {}).get("filter_length") for run in (earlier, coming)]
    if taps[0] != taps[1]:
        yield f"its BSS-eval filter has {taps[0]} taps"
