"""The command line of a recipe script."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sepwer.cli import options
from sepwer.cli.exits import invoke
from sepwer.cli.outcome import run_and_show
from sepwer.cli.recognizers import parse_recognizers
from sepwer.corpora import Corpus, load_corpus
from sepwer.digest import digest
from sepwer.errors import require
from sepwer.experiment import Experiment
from sepwer.recognition import Whisper
from sepwer.results.folder import DESCRIPTION, check_place, refuse_foreign_report

_FILES = ("interferer", "noise", "rirs")
_BY_NAME = ("scenes", "seed", "out", *_FILES)
_OF_EXPERIMENTS = ("model", "engine", "window", "device", "jobs", "scheduler", "cache")

_Interferer = Annotated[Path | None, typer.Option(metavar="PATH", help="Music or noise.")]
_Noise = Annotated[Path | None, typer.Option(metavar="PATH", help="Background noise.")]
_Responses = Annotated[Path | None, typer.Option(metavar="PATH", help="Measured responses.")]


def run_recipe(
    experiment: Callable[..., Any],
    *,
    scenes: int = 20,
    select: Callable[[Corpus], Corpus] = Corpus.for_benchmark,
    report: Callable[[Experiment, Path], None] | None = None,
) -> None:
    """Read the common flags, call `experiment(speech, scenes, seed)` and run what it returns.

    It may leave out any of these, and may take `interferer`, `noise` and `rirs`: paths, or None.
    One that takes `out` does its own scoring, writes into that folder and returns nothing.
    `select` picks the speech from the corpus; `report` adds a table or plot to the run folder.
    """
    name = Path(inspect.getfile(experiment)).stem
    takes = list(inspect.signature(experiment).parameters)
    takes_speech = bool(takes) and takes[0] not in _BY_NAME
    idle = _idle_flags(takes, takes_speech)
    usual_scenes = scenes

    def recipe(
        context: typer.Context,
        corpus: options.CorpusPath = None,
        scenes: options.Scenes = None,
        seed: options.Seed = 0,
        interferer: _Interferer = None,
        noise: _Noise = None,
        rirs: _Responses = None,
        language: options.Language = None,
        model: options.Model = None,
        engine: options.Engine = Whisper.engine,
        window: options.Window = Whisper.window,
        device: options.Device = Whisper.device,
        jobs: options.Jobs = None,
        scheduler: options.Scheduler = None,
        cache: options.Cache = None,
        out: options.Out = None,
    ) -> None:
        require(seed == 0 or "seed" in takes, "this recipe has a fixed seed")
        for flag in context.command.params:
            if flag.name in idle and context.params[flag.name] != flag.default:
                require(flag.name not in _FILES, f"this recipe takes no --{flag.name}")
                typer.echo(f"--{flag.name} changes nothing in this recipe.", err=True)
        check_place(out or Path("runs", "new"))
        speech = [select(load_corpus(corpus, language=language))] if takes_speech else []
        files = {"interferer": interferer, "noise": noise, "rirs": rirs}
        given = {"scenes": scenes or usual_scenes, "seed": seed, **files}
        arguments = {key: value for key, value in given.items() if key in takes}

        if "out" in takes:
            paths = [str(path.resolve()) for path in files.values() if path]
            asked = digest(str(corpus and corpus.resolve()), given["scenes"], seed, *paths)
            identity = f"{name}-{asked[:8]}"
            out = out or Path("runs", identity)
            _claim(out, identity)
            experiment(*speech, out=out, **arguments)
            return

        planned = experiment(*speech, **arguments)
        if "scenes" not in takes:
            planned = _first_draws(planned, scenes)
        planned = _with_recognizer(planned, model, engine=engine, window=window, device=device)
        settings: dict[str, Any] = {"recipe": name}
        if takes_speech:
            settings |= {"corpus": speech[0].name, "synthetic": speech[0].synthetic}
        planned = replace(planned, settings={**settings, "seed": seed, **planned.settings})
        out = out or Path("runs", f"{name}-{planned.identity()}")
        if report and not (out / DESCRIPTION).exists():
            refuse_foreign_report(out)
        run_and_show(planned, out=out, jobs=jobs, scheduler=scheduler, cache=cache)
        if report:
            report(planned, out)

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=inspect.getdoc(inspect.getmodule(experiment)))(recipe)
    command = typer.main.get_command(app)
    for flag in command.params:
        flag.hidden = flag.name in idle  # type: ignore[attr-defined]
    invoke(command)


def _idle_flags(takes: list[str], takes_speech: bool) -> set[str]:
    """The flags that mean nothing to a recipe with these parameters."""
    idle = {*_FILES, "scenes", *_OF_EXPERIMENTS} if "out" in takes else {*_FILES}
    if not takes_speech:
        idle |= {"corpus", "language"}
    return idle - (set(takes) & set(_BY_NAME))


def _first_draws(planned: Experiment, count: int | None) -> Experiment:
    draws = set(list(dict.fromkeys(scene.draw for scene in planned.scenes))[:count])
    return replace(planned, scenes=[scene for scene in planned.scenes if scene.draw in draws])


def _with_recognizer(planned: Experiment, model: str | None, **flags: Any) -> Experiment:
    """The recipe's own recogniser, but for what the flags change."""
    if model and planned.recognizer:
        spoken = planned.scenes[0].utterances[0].language
        return replace(planned, recognizer=parse_recognizers(model, language=spoken, **flags))
    if isinstance(planned.recognizer, Whisper):
        changed = {name: flag for name, flag in flags.items() if flag != getattr(Whisper, name)}
        return replace(planned, recognizer=replace(planned.recognizer, **changed))
    return planned


def _claim(out: Path, identity: str) -> None:
    """Mark the folder as this experiment's, unless it holds a table or plot of another."""
    mark = out / ".experiment"
    if not mark.exists() or mark.read_text(encoding="utf-8") != identity:
        refuse_foreign_report(out)
    out.mkdir(parents=True, exist_ok=True)
    mark.write_text(identity, encoding="utf-8")
