"""The steps of `sepwer meeting`, from top to bottom."""

import sys
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sepwer.annotations import turns_for
from sepwer.audio import MAX_SECONDS, AudioInfo, inspect_audio
from sepwer.errors import SepwerError, SepwerWarning, explain, require
from sepwer.files import drafted
from sepwer.meetings.folder import earlier_files, write_meeting
from sepwer.meetings.talkers import Separation
from sepwer.mixtures.channels import channel_files, check_channels, joint_header, recording_name
from sepwer.mixtures.spool import spool
from sepwer.plugins.recognizers import as_listener
from sepwer.recognition import Whisper
from sepwer.runner.transcripts import prepare, transcribe_turns
from sepwer.runner.workers import count_cores
from sepwer.types import MAX_MICS, Recognizer, Segment


@dataclass(frozen=True)
class Transcript:
    segments: list[Segment]  # who said what, in order of time
    files: list[Path]  # that were written


def transcribe_meeting(
    audio: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    diarization: str | Path | None = None,
    talkers: int | None = None,
    method: Any = None,
    recognizer: Recognizer | None = None,
    jobs: int | None = None,
    seed: int = 0,
    force: bool = False,
) -> Transcript:
    """Write a recording's transcript, subtitles, RTTM and talkers' WAV files to the folder `out`.

    `audio` is a multichannel file; or a mono file for each microphone, or their folder.
    """
    named = [audio] if isinstance(audio, str | Path) else audio
    files, out = channel_files([Path(path) for path in named]), Path(out)
    require(files, "no audio file is given")
    name, header, cores = recording_name(files), joint_header(files, _inspect), count_cores(jobs)
    inputs, given = files, None
    if diarization is not None:
        inputs = [*files, Path(diarization)]
        given = turns_for(Path(diarization), recording=name, seconds=header.seconds)
    earlier = earlier_files(out, inputs=inputs, force=force)
    separation = Separation.chosen(method, diarization=given, talkers=talkers)
    if not separation.works_in_blocks:
        check_channels(files)
    listener = as_listener(recognizer or Whisper())
    prepare(listener, jobs=jobs)

    with drafted(out) as draft:
        # Not in the system's temporary folder, which may itself be in memory.
        with tempfile.TemporaryDirectory(dir=draft) as scratch:
            _say(f"reading {header.seconds / 60:.1f} minutes of {name}")
            recording = spool(files, Path(scratch), sample_rate=header.sample_rate)
            _say("separating")
            try:
                turns, clips = separation(recording, cores=cores, seed=seed)
            except Exception as error:  # such as a plug-in's failure
                raise SepwerError(f"{files[0]}: {explain(error)}") from None
        _say(f"transcribing {len(turns)} turns of {len({t.speaker for t in turns})} talker(s)")
        segments = transcribe_turns(turns, clips, listener, jobs=jobs)
        if not segments:
            warnings.warn(f"{files[0]}: no words were heard", SepwerWarning, stacklevel=2)
        names = write_meeting(draft, name, segments, turns, clips, samples=recording.samples)
    written = [out / name for name in names]
    for path in earlier:
        if not any(map(path.samefile, written)):
            path.unlink()
    return Transcript(segments, written)


def _inspect(file: Path) -> AudioInfo:
    info = inspect_audio(file, longest=MAX_SECONDS)
    require(
        info.seconds <= MAX_SECONDS and info.channels <= MAX_MICS,
        f"{file}: a meeting may have up to {MAX_SECONDS // 3600} hours and {MAX_MICS} channels",
    )
    return info


def _say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)
