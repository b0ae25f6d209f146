"""The command line of a recipe script."""

import inspect
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sepwer.cli import options
from sepwer.cli.exits import invoke
from sepwer.cli.recognizers import parse_recognizers
from sepwer.cli.running import run_and_show
from sepwer.corpora import Corpus, load_corpus
from sepwer.errors import require
from sepwer.experiment import Experiment
from sepwer.recognition import Whisper
from sepwer.results.folder import DESCRIPTION, refuse_foreign_report


def run_recipe(
    experiment: Callable[..., Experiment],
    *,
    scenes: int = 20,
    select: Callable[[Corpus], Corpus] = Corpus.for_benchmark,
    report: Callable[[Experiment, Path], None] | None = None,
) -> None:
    """Read the common flags, call `experiment(speech, scenes, seed)` and run what it returns.

    It may leave out `scenes` and `seed`, and may take `interferer`, `noise` and `rirs`: paths, or
    None.
    `select` picks the speech from the corpus; `report` adds a table or plot to the run folder.
    """
    parameters = inspect.signature(experiment).parameters
    usual_scenes = scenes

    def recipe(
        corpus: options.CorpusPath = None,
        scenes: options.Scenes = None,
        seed: options.Seed = 0,
        interferer: Annotated[
            Path | None, _file("interferer", "Music or noise.", parameters)
        ] = None,
        noise: Annotated[Path | None, _file("noise", "Background noise.", parameters)] = None,
        rirs: Annotated[Path | None, _file("rirs", "Measured responses.", parameters)] = None,
        language: options.Language = None,
        model: options.Model = None,
        engine: options.Engine = "ctranslate2",
        window: options.Window = "auto",
        device: options.Device = "auto",
        jobs: options.Jobs = None,
        scheduler: options.Scheduler = None,
        cache: options.Cache = None,
        out: options.Out = None,
    ) -> None:
        require(seed == 0 or "seed" in parameters, "this recipe has a fixed seed")
        files = {"interferer": interferer, "noise": noise, "rirs": rirs}
        for name, file in files.items():
            require(not file or name in parameters, f"this recipe takes no --{name}")
        speech = select(load_corpus(corpus, language=language))
        given = {"scenes": scenes or usual_scenes, "seed": seed, **files}
        planned = experiment(speech, **{name: given[name] for name in given if name in parameters})
        draws = set(list(dict.fromkeys(scene.draw for scene in planned.scenes))[:scenes])
        if "scenes" not in parameters:
            planned = replace(planned, scenes=[s for s in planned.scenes if s.draw in draws])
        flags = {"engine": engine, "window": window, "device": device}
        if model and planned.recognizer:
            spoken = planned.scenes[0].utterances[0].language
            planned = replace(
                planned, recognizer=parse_recognizers(model, language=spoken, **flags)
            )
        elif isinstance(planned.recognizer, Whisper):
            changed = {name: flag for name, flag in flags.items() if flag != getattr(Whisper, name)}
            planned = replace(planned, recognizer=replace(planned.recognizer, **changed))  # type: ignore[arg-type]
        name = Path(inspect.getfile(experiment)).stem
        settings = {"recipe": name, "corpus": speech.name, "synthetic": speech.synthetic}
        planned = replace(planned, settings={**settings, "seed": seed, **planned.settings})
        out = out or Path("runs", f"{name}-{planned.identity()}")
        if report and not (out / DESCRIPTION).exists():
            refuse_foreign_report(out)
        run_and_show(planned, out=out, jobs=jobs, scheduler=scheduler, cache=cache)
        if report:
            report(planned, out)

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=inspect.getdoc(inspect.getmodule(experiment)))(recipe)
    invoke(app)


def _file(name: str, description: str, taken: Container[str]) -> Any:
    return typer.Option(metavar="PATH", help=description, hidden=name not in taken)
