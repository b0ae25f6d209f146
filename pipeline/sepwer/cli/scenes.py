"""From command-line options to simulated scenes."""

import itertools
import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from sepwer.cli.arrays import USUAL_MICS, AskedArray, parse_array, split_arrays
from sepwer.cli.coordinates import metres
from sepwer.cli.scene_options import SceneOptions, flag
from sepwer.corpora import Corpus, load_corpus
from sepwer.corpora.listing import is_file
from sepwer.errors import SepwerError, require
from sepwer.simulation import (
    BENCHMARKS,
    Instantaneous,
    Measured,
    Meeting,
    Noise,
    Room,
    Setting,
    SimulatedScene,
    draw_scenes,
)
from sepwer.simulation.anechoic import WIDE_PAIR, Anechoic
from sepwer.simulation.benchmarks import MEETING_TALKERS
from sepwer.simulation.drawing import talkers_of
from sepwer.simulation.setting import Span, check_span
from sepwer.types import MAX_TALKERS

MAX_POINTS = 1000
_OF_ARRAYS = ("array", "radius", "spacing")
_OF_ROOMS = ("rt60", "directivity", "walls", "floor", "ceiling")
_OF_MEETINGS = ("seconds", "pause", "imbalance", "short_turns", "rttm", "shift")
_SHORT_MEETING = 60  # seconds
_USUAL_ARRAY = parse_array("circle")
_FILTERS = ("duration", "speakers", "sex")


def draw(
    asked: SceneOptions, *, count: int | None, seed: int, language: str | None
) -> tuple[list[SimulatedScene], dict[str, Any]]:
    """The scenes, and what a run records of the speech that they were drawn from."""
    if (name := asked.benchmark) == "meeting":
        asked.refuse("mixing", *_FILTERS, beside="--benchmark")
    elif name is not None:
        require(name in BENCHMARKS, f"--benchmark must be {', '.join(BENCHMARKS)} or meeting")
        fixed = ("mixing", "rirs", "talkers", "interferer", "mics", *_OF_ARRAYS, *_FILTERS)
        asked.refuse(*fixed, beside="--benchmark")
        asked = replace(asked, talkers=BENCHMARKS[name].talkers, mics=str(BENCHMARKS[name].mics))
    settings = _settings(asked)
    talkers = talkers_of(settings, asked.talkers, MEETING_TALKERS if asked.is_meeting else 2)
    check_span("--talkers", talkers, 1, MAX_TALKERS)
    corpus = load_corpus(asked.corpus, language=language, skip_bad=asked.skip_bad)
    speech = _select(corpus, asked, talkers)
    if asked.is_meeting and not asked.rttm:
        settings, talkers = _within_means(speech, asked, settings, talkers)
    if name and not speech.has_split("reporting"):
        whose = "the benchmark" if asked.is_meeting else name
        typer.echo(f"These are {whose}'s rooms, but not its test-clean speech.", err=True)
    if asked.is_meeting:
        usual = 3 if speech.synthetic else 12
    else:
        usual = 6 if speech.synthetic else 100 if asked.benchmark else 20
    scenes = draw_scenes(
        speech,
        settings,
        talkers=talkers,
        interferers=asked.interferer or (),
        count=count or usual,
        or_fewer=not count,
        seed=seed,
    )
    used = {
        "corpus": speech.name,
        "synthetic": speech.synthetic,
        "speech": speech.summary(of=corpus),
    }
    return scenes, used


def _select(corpus: Corpus, asked: SceneOptions, talkers: int) -> Corpus:
    speakers = None if asked.speakers is None else _values("speakers", asked.speakers, str)
    known = {name.casefold() for name in corpus.speakers}
    for unknown in (name for name in speakers or () if name.casefold() not in known):
        examples = ", ".join(corpus.speakers[:5]) or "none"
        raise SepwerError(f"{corpus.name} has no speaker {unknown}; it names {examples}")
    speech = chosen = corpus.select(speakers=speakers, sex=asked.sex)
    if asked.duration is not None:
        seconds = _values("duration", asked.duration, _span)
        require(len(seconds) == 1 and isinstance(seconds[0], tuple), "--duration is like 3-10")
        speech = speech.select(seconds=seconds[0])
    else:
        speech = speech.for_benchmark(talkers) if asked.benchmark else speech.for_scenes(talkers)
    if asked.duration is None and (asked.short_turns or asked.rttm):  # they need all lengths
        speech = replace(speech, utterances=chosen.select(speakers=speech.speakers).utterances)
    filters = " ".join(f"{flag(k)} {v}" for k, v in asked.given().items() if k in _FILTERS)
    require(speech.utterances, f"{corpus.name} has no utterance that meets {filters}")
    return speech


def _within_means(
    speech: Corpus, asked: SceneOptions, meetings: list[Any], talkers: int
) -> tuple[list[Setting], int]:
    """What the user left open is made smaller where the speech would not be enough."""
    if asked.talkers is None and 2 <= len(speech.speakers) < talkers:
        talkers = len(speech.speakers)
        typer.echo(f"The speech has {talkers} speakers, so the meetings have as many.", err=True)
    if asked.seconds is None and speech.synthetic:
        typer.echo(f"There is little speech, so the meetings last {_SHORT_MEETING} s.", err=True)
        meetings = [replace(meeting, seconds=_SHORT_MEETING) for meeting in meetings]
    return meetings, talkers


def _settings(asked: SceneOptions) -> list[Setting]:
    """One for each combination of the values given."""
    parsers: dict[str, Callable[[str], Any]] = {"array": parse_array, "mics": int}
    parsers |= {"radius": metres, "spacing": metres, "rt60": _span, "snr": _span}
    parsers |= {"angle": _span, "overlap": _span, "sample_rate": int, "noise": str}
    parsers |= dict.fromkeys(("walls", "floor", "ceiling", "noise_field", "bandwidth"), str.lower)
    parsers["directivity"] = lambda text: re.sub("^omni$", "omnidirectional", text.lower())
    parsers |= dict.fromkeys(("gain_mismatch", "phase_mismatch", "drift", "clipping"), _span)
    parsers |= {"dead_mic": _or_none(int), "codec": _or_none(str.lower)}
    parsers |= dict.fromkeys(("seconds", "imbalance", "short_turns"), float)
    parsers |= {"pause": _span, "rttm": str, "shift": metres}
    given = asked.given()
    for name in given.keys() & _OF_MEETINGS:
        require(asked.is_meeting, f"{flag(name)} needs --mixing meeting or --benchmark meeting")
    if asked.rttm:
        asked.refuse("overlap", "pause", "imbalance", "short_turns", beside="--rttm")
    sweep = {name: _values(name, given[name], parsers[name]) for name in parsers if name in given}
    points = math.prod(map(len, sweep.values()))
    require(points <= MAX_POINTS, f"a sweep may have at most {MAX_POINTS} points, not {points}")
    require(asked.noise or not asked.noise_field, "--noise-field needs --noise")
    for name in sweep.keys() & {"mics", "radius", "spacing"}:
        require(
            any(array.leaves_open(name) for array in sweep.get("array", [_USUAL_ARRAY])),
            f"{flag(name)} applies to none of --array {asked.array or 'circle'}",
        )
    if asked.walls:
        asked.refuse("rt60", beside="--walls, which decide it")
    settings = [
        _setting(asked, **dict(zip(sweep, point, strict=True)))
        for point in itertools.product(*sweep.values())
    ]
    return list(dict.fromkeys(settings))  # an option may not matter at every point


def _setting(
    asked: SceneOptions, *, noise: str = "sensor", noise_field: Any = "diffuse", **given: Any
) -> Setting:
    if noise != "sensor":
        stems = [Path(file.strip()).stem for file in (asked.noise or "").split(",")]
        name = noise if stems.count(Path(noise).stem) > 1 else None
        given["noise"] = Noise(None if noise == "pink" else noise, noise_field, name)
    if asked.rirs:
        asked.refuse(*_OF_ROOMS, *_OF_ARRAYS, "shift", beside="--rirs")
        if asked.is_meeting:
            return Meeting(rirs=asked.rirs, **given)
        asked.refuse("mixing", beside="--rirs")
        return Measured(asked.rirs, **given)
    if asked.mixing == "instantaneous":
        asked.refuse(*_OF_ROOMS, *_OF_ARRAYS, "angle", "noise", beside="--mixing instantaneous")
        return Instantaneous(mics=given.pop("mics", USUAL_MICS), **given)
    if asked.is_meeting and not given.keys() & {"mics", *_OF_ARRAYS}:
        return Meeting(**given)
    array: AskedArray = given.pop("array", _USUAL_ARRAY)
    sizes = {name: given.pop(name) for name in ("mics", "radius", "spacing") if name in given}
    if asked.mixing == "anechoic":
        asked.refuse(*_OF_ROOMS, "noise", beside="--mixing anechoic")
        return Anechoic(array=array.built(**{"radius": WIDE_PAIR.radius} | sizes), **given)
    if asked.is_meeting:
        return Meeting(array=array.built(**sizes), **given)
    require(
        asked.mixing in (None, "room"), "--mixing must be room, instantaneous, anechoic or meeting"
    )
    return Room(array=array.built(**sizes), **given)


def _values(name: str, text: str, parse: Callable[[str], Any]) -> list[Any]:
    items = split_arrays(text) if name == "array" else text.split(",")
    if name in ("array", "noise", "rttm") and is_file(Path(text)):
        items = [text]
    try:
        values = [parse(item.strip()) for item in items]
    except SepwerError:
        raise
    except ValueError:
        raise SepwerError(f"{flag(name)} takes numbers separated by commas, not {text!r}") from None
    require("" not in values, f"{flag(name)} has an empty value: {text!r}")
    require(len(set(values)) == len(values), f"{flag(name)} repeats a value: {text}")
    return values


def _or_none(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: None if text.lower() == "none" else parse(text)


def _span(text: str) -> Span:
    ends = re.fullmatch(r"(-?[\d.]+)\s*-\s*(-?[\d.]+)", text)
    return (float(ends[1]), float(ends[2])) if ends else float(text)
