"""The options that choose scenes, which `run` and `simulate` share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sepwer.cli import options
from sepwer.errors import require

Text = str | None


@dataclass(frozen=True, kw_only=True)
class SceneOptions:
    """Each is None where the user did not give it."""

    corpus: options.CorpusPath = None
    duration: Annotated[
        Text, Option(metavar="S-S", help="Of utterances. Default: 5-10 in LibriSpeech, else any.")
    ] = None
    speakers: Annotated[Text, Option(metavar="A,B", help="Only these speakers.")] = None
    sex: Annotated[Text, Option(metavar="F|M", help="Only speakers of this sex.")] = None
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Leave out what `corpus info` finds wrong.")
    ] = False
    benchmark: Annotated[
        Text, Option(metavar="NAME", help="six-mics, two-mics, three-talkers or meeting.")
    ] = None
    mixing: Annotated[
        Text, Option(metavar="KIND", help="room (default), instantaneous, anechoic or meeting.")
    ] = None
    rirs: Annotated[
        Path | None,
        Option(metavar="PATH", help="A measured room: a SOFA file, or a folder of WAV files."),
    ] = None
    talkers: Annotated[
        int | None, Option(metavar="N", help="Talkers in a scene, 1-8. Default: 2; in a meeting 5.")
    ] = None
    interferer: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Music or noise, as one more source to separate. Repeatable."),
    ] = None
    mics: Annotated[Text, Option(metavar="N[,N]", help="Microphones, 1-16. Default: 6.")] = None
    array: Annotated[
        Text,
        Option(
            metavar="ARRAY[,ARRAY]",
            help="circle (default), line, 'NAME=line(mics=2,spacing=2cm)' or a file of x,y,z.",
        ),
    ] = None
    radius: Annotated[Text, Option(metavar="M[,M]", help="Of a circle. Default: 0.1.")] = None
    spacing: Annotated[Text, Option(metavar="M[,M]", help="Of a line. Default: 0.05.")] = None
    directivity: Annotated[
        Text, Option(metavar="KIND[,KIND]", help="omni (default), cardioid or hypercardioid.")
    ] = None
    angle: Annotated[
        Text, Option(metavar="DEG[,DEG]", help="Between the closest talkers, or a range.")
    ] = None
    rt60: Annotated[
        Text, Option(metavar="S[,S]", help="Reverberation time, or a range. Default: 0.2-0.5.")
    ] = None
    walls: Annotated[
        Text, Option(metavar="NAME[,NAME]", help="A material, like brickwork, in place of --rt60.")
    ] = None
    floor: Annotated[Text, Option(metavar="NAME[,NAME]", help="Default: like the walls.")] = None
    ceiling: Annotated[Text, Option(metavar="NAME[,NAME]", help="Default: like the walls.")] = None
    snr: Annotated[
        Text,
        Option(
            metavar="DB[,DB]", help="Over the noise; a range, or inf. In rooms, default: 20-30."
        ),
    ] = None
    noise: Annotated[
        Text, Option(metavar="FILE[,FILE]", help="A recording, pink, or sensor (white; default).")
    ] = None
    noise_field: Annotated[
        Text, Option(metavar="KIND[,KIND]", help="Of --noise: diffuse (default) or point.")
    ] = None
    overlap: Annotated[
        Text,
        Option(
            metavar="X[,X]",
            help="Share of time, 0-1. Default: all start together; in a meeting 0-0.4.",
        ),
    ] = None
    seconds: Annotated[
        Text, Option(metavar="S[,S]", help="Of a meeting, up to 3600. Default: 180.")
    ] = None
    pause: Annotated[
        Text, Option(metavar="S[,S]", help="Between a meeting's turns, or a range. Default: 0.1-1.")
    ] = None
    imbalance: Annotated[
        Text, Option(metavar="X[,X]", help="A meeting's largest share over its least. Default: 2.")
    ] = None
    short_turns: Annotated[
        Text, Option(metavar="X[,X]", help="Share of a meeting's turns that last up to 3 s.")
    ] = None
    rttm: Annotated[
        Text, Option(metavar="FILE[,FILE]", help="A real meeting, whose turn-taking is followed.")
    ] = None
    shift: Annotated[
        Text, Option(metavar="M[,M]", help="By which one talker of a meeting moves, half-way.")
    ] = None
    bandwidth: Annotated[
        Text, Option(metavar="KIND[,KIND]", help="full (default) or telephone.")
    ] = None
    sample_rate: Annotated[Text, Option(metavar="HZ[,HZ]", help="16000 (default) or 8000.")] = None
    gain_mismatch: Annotated[
        Text, Option(metavar="DB[,DB]", help="Gains lie within this of microphone 1's.")
    ] = None
    phase_mismatch: Annotated[
        Text, Option(metavar="DEG[,DEG]", help="Phases lie within this of microphone 1's.")
    ] = None
    drift: Annotated[
        Text, Option(metavar="PPM[,PPM]", help="Clocks lie within this of microphone 1's.")
    ] = None
    dead_mic: Annotated[
        Text, Option(metavar="N[,N]", help="The microphone, from 1, that is silent; or none.")
    ] = None
    clipping: Annotated[
        Text, Option(metavar="DB[,DB]", help="By which the peak exceeds full scale.")
    ] = None
    codec: Annotated[
        Text,
        Option(metavar="NAME[,NAME]", help="none, opus, mp3, aac or mulaw; opus:12 is 12 kbit/s."),
    ] = None

    @property
    def is_meeting(self) -> bool:
        return "meeting" in (self.benchmark, self.mixing)

    def given(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not None and v is not False and v != []}

    def refuse(self, *names: str, beside: str) -> None:
        for name in names:
            require(name not in self.given(), f"{flag(name)} does not go with {beside}")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_scene_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each of the options, in place of the command's first parameter."""

    @functools.wraps(command)
    def expanded(**given: Any) -> None:
        asked = {option.name: given.pop(option.name) for option in fields(SceneOptions)}
        command(SceneOptions(**asked), **given)

    _, *own = inspect.signature(command).parameters.values()
    parameters = [*inspect.signature(SceneOptions).parameters.values(), *own]
    expanded.__dict__["__signature__"] = inspect.Signature(parameters)
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
