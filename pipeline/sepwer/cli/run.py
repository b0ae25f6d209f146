"""`sepwer run`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from sepwer.cli import options
from sepwer.cli.scene_options import SceneOptions, with_scene_options
from sepwer.errors import require

_USUAL_METHODS = "fastica,auxiva,wpe+auxiva,best"
_MEETING_METHODS = "gss,best"


@with_scene_options
def run(
    asked: SceneOptions,
    *,
    mixtures: Annotated[
        Path | None,
        Option(metavar="MANIFEST", help="Existing mixtures: a manifest, LibriMix or LibriCSS."),
    ] = None,
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help=f"See `sepwer methods`. Default: {_USUAL_METHODS}; "
            f"for meetings, {_MEETING_METHODS}.",
        ),
    ] = None,
    estimates: Annotated[
        list[str] | None,
        Option(metavar="NAME=DIR", help="An outside system's files, as a method. Repeatable."),
    ] = None,
    scenes: options.Scenes = None,
    seed: options.Seed = 0,
    model: options.Model = None,
    engine: options.Engine = "sepwer",
    window: options.Window = "auto",
    language: options.Language = None,
    device: options.Device = "auto",
    bss_engine: Annotated[str, Option(metavar="NAME", help="sepwer or mir_eval.")] = "sepwer",
    filter_length: Annotated[int, Option(metavar="TAPS", help="Of BSS-eval's filter.")] = 512,
    time_limit: Annotated[
        float | None,
        Option(metavar="S", help="For one call of a plug-in. Default: 600 + 30 a second of audio."),
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    cache: options.Cache = None,
    out: options.Out = None,
) -> None:
    """Mix, separate, transcribe and compare. With no options, a demo."""
    from sepwer.cli.outcome import run_and_show
    from sepwer.cli.recognizers import parse_recognizers
    from sepwer.cli.scenes import draw
    from sepwer.experiment import Experiment
    from sepwer.mixtures import Estimates, read_mixtures
    from sepwer.plugins import parse_methods
    from sepwer.points import first_at_each_point
    from sepwer.results.folder import check_place

    check_place(out or Path("runs", "new"))
    separators: dict[str, Any] = {} if methods is None else parse_methods(methods)
    settings = asked.given()
    chosen: list[Any]
    if mixtures:
        asked.refuse(*(name for name in settings if name != "corpus"), beside="--mixtures")
        listed = read_mixtures(mixtures, seed=seed, language=language, corpus=asked.corpus)
        chosen = first_at_each_point(listed, scenes)
        settings["corpus"] = mixtures.name
    else:
        chosen, used = draw(asked, count=scenes, seed=seed, language=language)
        settings |= used
    if methods is None:
        usual = _MEETING_METHODS if all(s.takes_turns for s in chosen) else _USUAL_METHODS
        if mixtures and any(s.mics < (2 if s.takes_turns else s.talkers) for s in chosen):
            typer.echo(f"Too few microphones for {usual}: they are left out.", err=True)
        else:
            separators = parse_methods(usual)
    for item in estimates or ():
        label, _, folder = item.partition("=")
        require(label and folder, f"--estimates takes NAME=DIR, not {item!r}")
        require(label not in separators, f"method {label} is listed twice")
        separators[label] = Estimates(folder)
    spoken = chosen[0].utterances[0].language
    recognizers = parse_recognizers(
        model, language=spoken, device=device, engine=engine, window=window
    )
    experiment = Experiment(
        scenes=chosen,
        methods=separators,
        recognizer=recognizers,
        bss_engine=bss_engine,  # type: ignore[arg-type]
        filter_length=filter_length,
        time_limit=time_limit,
        settings=settings | {"seed": seed},
    )
    out = out or Path("runs", experiment.identity())
    run_and_show(experiment, out=out, jobs=jobs, scheduler=scheduler, cache=cache)
