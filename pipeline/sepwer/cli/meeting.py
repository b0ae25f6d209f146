"""`sepwer meeting`: from an array's recording to who said what, and when."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sepwer.cli import options


def meeting(
    audio: options.Recording,
    out: Annotated[Path, Option(metavar="DIR", help="Where the files go.")],
    diarization: Annotated[
        Path | None, Option(metavar="FILE", help="Who speaks when: RTTM, STM or SegLST.")
    ] = None,
    talkers: Annotated[
        int | None, Option(metavar="N", help="How many speak. Default: best finds out.")
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="Default: best, or gss with a diarization.")
    ] = None,
    model: options.Model = None,
    language: options.Language = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    force: Annotated[bool, Option("--force", help="Replace an earlier meeting in DIR.")] = False,
) -> None:
    """Turn a meeting's recording into a transcript, subtitles, an RTTM and a WAV per talker."""
    from sepwer.cli.recognizers import one_recognizer
    from sepwer.meetings import transcribe_meeting

    transcript = transcribe_meeting(
        audio,
        out,
        diarization=diarization,
        talkers=talkers,
        method=method,
        recognizer=one_recognizer(model, language, device=device),
        jobs=jobs,
        seed=seed,
        force=force,
    )
    typer.echo("\n".join(map(str, transcript.files)))
