"""What an outside system made of the mixtures, in files."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sepwer.audio import check_audio, fit_length, inspect_audio, read_audio
from sepwer.corpora.listing import AUDIO_SUFFIXES
from sepwer.errors import require
from sepwer.mixtures.manifest import RecordedScene
from sepwer.types import MAX_MICS, Array, Scene

_SLACK = 1.0  # seconds by which a file's length may differ from its mixture's
_LABEL = r"(?:(?:s|spk|speaker|talker|source|src|est|estimate|out|output|ch|sep)[-_. ]?)?\d{1,2}"
_TALKER = re.compile(
    rf"[-_. ]{_LABEL}(?:[-_]?(?:hat|est))?$|[-_.](?:est|estimates?|sep|separated)$"
)
_TALKER_FIRST = re.compile(rf"^{_LABEL}[-_. ]")


@dataclass(frozen=True)
class Estimates:
    """A folder of separated audio, scored as one more method.

    For a scene NAME it holds NAME.wav with a channel for each talker, or a mono file for each:
    NAME_1.wav, NAME/talker1.wav or s1/NAME.wav. Their order and sample rate do not matter.
    """

    folder: str | Path
    files: Mapping[str, Sequence[Path]] = field(default_factory=dict, repr=False)

    def found_for(self, scenes: Sequence[Scene]) -> "Estimates":
        """These estimates with each scene's files, all checked. Missing ones are named."""
        folder = Path(self.folder).expanduser().absolute()
        require(folder.is_dir(), f"{self.folder}: no such folder of estimates")
        files = _assign(folder, _names(scenes))
        lacking = [_lack(scene, files[scene.name]) for scene in scenes]
        missing = list(filter(None, lacking))
        require(
            not missing,
            f"{self.folder}: lacks the estimates of {len(missing)} of {len(scenes)} scenes: "
            + ", ".join(missing[:10])
            + ", ..." * (len(missing) > 10),
        )
        for scene in scenes:
            for path in files[scene.name]:
                check_audio(path)
                if isinstance(scene, RecordedScene):
                    _check_length(path, inspect_audio(scene.path).seconds)
        return replace(self, files=dict(files))

    def read(self, scene: str, *, samples: int, sample_rate: int) -> Array:
        """`(outputs, samples)`."""
        outputs = []
        for path in self.files[scene]:
            _check_length(path, samples / sample_rate)
            outputs.append(fit_length(read_audio(path, sample_rate=sample_rate)[0], samples))
        return np.concatenate(outputs)


def _names(scenes: Sequence[Scene]) -> dict[str, str]:
    """What a file may call a scene -> its name. A mixture's file name will do if it is unique."""
    by_stem = defaultdict(list)
    for scene in scenes:
        if isinstance(scene, RecordedScene):
            by_stem[scene.path.stem].append(scene.name)
    unique = {stem: names[0] for stem, names in by_stem.items() if len(names) == 1}
    return unique | {scene.name: scene.name for scene in scenes}


def _assign(folder: Path, names: Mapping[str, str]) -> dict[str, list[Path]]:
    files, forms = defaultdict[str, list[Path]](list), dict[str, str]()
    for path in sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")]):
        if path.suffix.lower() not in AUDIO_SUFFIXES:
            continue
        parent = path.parent.name if path.parent != folder else ""
        if parent in names:
            calls = {} if re.match("mix|ref", path.stem.lower()) else {"folder": parent}
        elif parent:
            calls = {"talker folder": path.stem} if re.fullmatch(_LABEL, parent.lower()) else {}
        else:
            calls = {"whole": path.stem, "suffix": _TALKER.sub("", path.stem)}
            calls["prefix"] = _TALKER_FIRST.sub("", path.stem)
        if form := next((form for form, name in calls.items() if name in names), None):
            found = files[scene := names[calls[form]]]
            twins = [other for other in found if other.with_suffix("") == path.with_suffix("")]
            require(
                forms.setdefault(scene, form) == form and not twins,
                f"{path} and {[*twins, *found, path][0]} both stand for {scene}: keep one",
            )
            found.append(path)
    return files


def _lack(scene: Scene, files: Sequence[Path]) -> str | None:
    channels = [inspect_audio(path).channels for path in files]
    talkers = sum(utterance.text is not None for utterance in scene.utterances)
    if not files:
        return f"{scene.name}.wav"
    require(
        len(files) == 1 or max(channels) == 1,
        f"{files[channels.index(max(channels))]}: a file for one talker must be mono",
    )
    require(sum(channels) <= MAX_MICS, f"{files[0]}: a scene may have at most {MAX_MICS} outputs")
    if sum(channels) >= talkers:
        return None
    found = " and ".join("/".join(path.parts[-2:]) for path in files)
    return f"{scene.name} ({sum(channels)} of {talkers} talkers, in {found})"


def _check_length(path: Path, seconds: float) -> None:
    own = inspect_audio(path).seconds
    require(
        abs(own - seconds) <= _SLACK,
        f"{path}: lasts {own:.2f} s, but its mixture {seconds:.2f} s; is its sample rate right?",
    )
