"""`sepwer separate` and `sepwer transcribe`: single stages, on a user's own files."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sepwer.cli import options
from sepwer.errors import SepwerError, explain, require


def separate(
    mixture: options.Recording,
    out: Annotated[Path, Option(metavar="DIR", help="Where talker1.wav, ... go.")],
    method: Annotated[str, Option(metavar="NAME", help="See `sepwer methods`.")] = "best",
    talkers: Annotated[int, Option(metavar="N", help="How many are speaking.")] = 2,
    seed: options.Seed = 0,
    force: Annotated[bool, Option("--force", help="Replace talker files in DIR.")] = False,
) -> None:
    """Separate one recording into a WAV file per talker, as long as the input."""
    from sepwer import plugins
    from sepwer.audio import wav_bytes
    from sepwer.files import write_files
    from sepwer.mixtures.channels import channel_files, check_channels, read_channels
    from sepwer.runner.workers import in_a_worker

    files = channel_files(mixture)
    earlier = sorted(path for path in out.glob("talker*.wav") if path.stem[6:].isdigit())
    require(force or not earlier, f"{out} already has talker files: choose another, or add --force")
    for file in files:
        require(file.resolve() not in map(Path.resolve, earlier), f"{file}: would be replaced")
    require(out.is_dir() or not out.exists(), f"{out}: is not a folder")

    def separated() -> tuple[Any, int]:
        separator = plugins.parse_method(method)
        check_channels(files)
        audio, rate = read_channels(files)
        require((audio != audio[:, :1]).any(), f"{mixture[0]}: every channel is silent")
        try:
            given = {"sample_rate": rate, "n_sources": talkers, "seed": seed}
            return plugins.separate(audio, separator, **given), rate
        except Exception as error:  # such as a plug-in's failure
            raise SepwerError(f"{mixture[0]}: {method}: {explain(error)}") from None

    is_plug_in = ":" in method
    sources, rate = in_a_worker(separated) if is_plug_in else separated()
    written = {
        out / f"talker{number}.wav": wav_bytes(source, sample_rate=rate)
        for number, source in enumerate(sources, 1)
    }
    write_files(written, replacing=earlier)
    typer.echo("\n".join(map(str, written)))


def transcribe(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Audio files.")],
    model: options.Model = None,
    engine: options.Engine = "sepwer",
    window: options.Window = "auto",
    language: options.Language = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
) -> None:
    """Print a line "path<TAB>text" for each file. Of several channels, the first is heard."""
    from sepwer.cli.recognizers import one_recognizer
    from sepwer.runner.transcripts import transcribe_files

    recognizer = one_recognizer(model, language, device=device, engine=engine, window=window)
    for file, text in zip(files, transcribe_files(files, recognizer, jobs=jobs), strict=True):
        typer.echo(f"{file}\t{text}")
