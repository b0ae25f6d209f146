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
from sepwer.mixtures.channels import recording_name
from sepwer.mixtures.scene import RecordedScene
from sepwer.mixtures.spans import Span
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
    For a scene that is a span of a recording, they may cover that span or the whole recording.
    A meeting may have any number of streams, such as the two of continuous separation.
    """

    folder: str | Path
    files: Mapping[str, Sequence[Path]] = field(default_factory=dict, repr=False)
    spans: Mapping[tuple[str, Path], Span | None] = field(default_factory=dict, repr=False)

    def found_for(self, scenes: Sequence[Scene]) -> "Estimates":
        """These estimates with each scene's files, all checked. Missing ones are named."""
        folder = Path(self.folder).expanduser().absolute()
        require(folder.is_dir(), f"{self.folder}: no such folder of estimates")
        files = _files_of(scenes, folder)
        lacking = [_lack(scene, files[scene.name]) for scene in scenes]
        missing = list(filter(None, lacking))
        require(
            not missing,
            f"{self.folder}: lacks the estimates of {len(missing)} of {len(scenes)} scenes: "
            + ", ".join(missing[:10])
            + ", ..." * (len(missing) > 10),
        )
        for path in dict.fromkeys(path for paths in files.values() for path in paths):
            check_audio(path)
        spans = {
            (scene.name, path): _span_in(path, scene)
            for scene in scenes
            if isinstance(scene, RecordedScene)
            for path in files[scene.name]
        }
        return replace(self, files=files, spans=spans)

    def read(self, scene: str, *, samples: int, sample_rate: int) -> Array:
        """`(outputs, samples)`."""
        outputs = []
        for path in self.files[scene]:
            if (span := self.spans.get((scene, path))) is None:
                _check_length(path, samples / sample_rate)
            audio, _ = read_audio(path, sample_rate=sample_rate, span=span)
            outputs.append(fit_length(audio, samples))
        return np.concatenate(outputs)


def _span_in(path: Path, scene: RecordedScene) -> Span | None:
    """None where the file holds the scene alone."""
    own, whole = inspect_audio(path).seconds, inspect_audio(scene.path).seconds
    start, end = scene.span or (0, whole)
    seconds = min(end, whole) - start
    is_whole = abs(own - whole) < abs(own - seconds)
    _check_length(path, whole if is_whole else seconds)
    return scene.span if is_whole else None


def _files_of(scenes: Sequence[Scene], folder: Path) -> dict[str, list[Path]]:
    """Files call a scene by its name, or by its recording's if no other recording has that."""
    names = {scene.name: scene.name for scene in scenes}
    recordings = defaultdict[str, list[RecordedScene]](list)
    for scene in scenes:
        if isinstance(scene, RecordedScene):
            recordings[recording_name(scene.channels)].append(scene)
    shared: dict[str, str] = {}  # a scene -> the recording of which it is one span among several
    for recording, parts in recordings.items():
        if len(parts) == 1:
            names.setdefault(recording, parts[0].name)
        elif recording not in names and all(p.span and p.path == parts[0].path for p in parts):
            names[recording] = recording
            shared |= {part.name: recording for part in parts}
    files = _assign(folder, names)
    return {s.name: files[s.name] or files[shared.get(s.name, s.name)] for s in scenes}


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
    if sum(channels) >= talkers or scene.takes_turns:
        return None
    found = " and ".join("/".join(path.parts[-2:]) for path in files)
    return f"{scene.name} ({sum(channels)} of {talkers} talkers, in {found})"


def _check_length(path: Path, seconds: float) -> None:
    own = inspect_audio(path).seconds
    require(
        abs(own - seconds) <= _SLACK,
        f"{path}: lasts {own:.2f} s, but its mixture {seconds:.2f} s; is its sample rate right?",
    )
