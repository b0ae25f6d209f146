"""Drawing scenes: who speaks, where, and how loudly."""

import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from sepwer.audio import duration
from sepwer.digest import digest, seed_from
from sepwer.errors import SepwerWarning, require
from sepwer.simulation.arrays import with_arrays_named
from sepwer.simulation.meeting import Meeting
from sepwer.simulation.noise import PlacedNoise
from sepwer.simulation.room import Room
from sepwer.simulation.scene import SimulatedScene
from sepwer.simulation.setting import Acoustics, Setting, check_span, pick
from sepwer.simulation.sources import interferer, sentence
from sepwer.types import MAX_TALKERS, MAX_UTTERANCE_SECONDS, Utterance

MAX_SCENES = 100_000
_BENCHMARK_ROOM = Room()


class Speech(Protocol):
    @property
    def utterances(self) -> Sequence[Utterance]: ...


def draw_scenes(
    speech: Speech,
    settings: Setting | Sequence[Setting] = _BENCHMARK_ROOM,
    *,
    talkers: int | None = None,
    interferers: Sequence[str | Path] = (),
    count: int,
    seed: int = 0,
    or_fewer: bool = False,
) -> list[SimulatedScene]:
    """`count` scenes at each setting, all settings with the same utterances and positions.

    A smaller count gives the first scenes of a larger one. `interferers` are recordings of music
    or noise, each one more source in every scene. With `or_fewer`, a corpus that is too small
    for `count` gives all the scenes that it allows. There are 2 `talkers`, unless it is given or
    a meeting's RTTM decides.
    """
    points = with_arrays_named([settings] if isinstance(settings, Setting) else settings)
    talkers = talkers_of(points, talkers)
    check_span("talkers", talkers, 1, MAX_TALKERS)
    check_span("talkers and interferers together", talkers + len(interferers), 1, MAX_TALKERS)
    check_span("the number of scenes", count * len(points), 1, MAX_SCENES)
    described: dict[str, Setting] = {}
    for setting in points:
        first = described.setdefault(repr(setting.point()), setting)
        require(
            first is setting or repr(first) == repr(setting),
            "two settings differ only in files or arrays of the same name, so tables would pool "
            "them: rename one, or give each Noise or array a name of its own",
        )
    if any(isinstance(setting, Meeting) for setting in points):
        check_span("the talkers of a meeting", talkers, 2, MAX_TALKERS)
        require(not interferers, "a meeting takes no interferers: give the recording as its noise")
        require(
            all(u.speaker and u.text is not None for u in speech.utterances),
            "a meeting needs a corpus that gives the speaker and the text of every utterance",
        )
    voices = _voices(speech.utterances)
    require(
        len(voices) >= talkers,
        f"{talkers} talkers need as many speakers, and the corpus has {len(voices)}"
        + ": ask for one talker, with noise or an interferer" * (len(voices) == 1),
    )
    possible = _count_groups(list(map(len, voices.values())), talkers)
    require(
        count <= possible or or_fewer,
        f"the corpus allows {possible} different scenes of {talkers} talkers, not {count}",
    )
    if talkers > 1 and not all(utterance.speaker for utterance in speech.utterances):
        message = "the corpus leaves speakers unnamed, so two talkers may be the same person"
        warnings.warn(message, SepwerWarning, stacklevel=2)
    others = [interferer(path, speech.utterances[0].language) for path in interferers]
    groups = list(itertools.islice(_deal(speech.utterances, talkers, seed), min(count, possible)))
    require(
        len(groups) == count or (or_fewer and groups),
        f"the corpus allows {len(groups)} scenes of {talkers} different sentences, not {count}",
    )
    for utterance in dict.fromkeys(itertools.chain(*groups)):
        require(
            not utterance.path or duration(utterance) <= MAX_UTTERANCE_SECONDS,
            f"{utterance.path}: an utterance may last at most {MAX_UTTERANCE_SECONDS} s",
        )
    scenes = []
    for setting, (index, group) in itertools.product(points, enumerate(groups)):
        scene = make_scene(group + others, setting, index=index, seed=seed)
        if isinstance(setting, Meeting):
            scene = setting.hold(scene, [voices[_voice(utterance)] for utterance in group])
        scenes.append(scene)
    return scenes


def talkers_of(settings: Sequence[Setting], asked: int | None, usual: int = 2) -> int:
    talkers = asked
    for setting in settings:
        if isinstance(setting, Meeting) and setting.talkers:
            require(
                talkers in (None, setting.talkers),
                f"{setting.rttm} has {setting.talkers} talkers in that time, not {talkers}",
            )
            talkers = setting.talkers
    return usual if talkers is None else talkers


def make_scene(
    utterances: Sequence[Utterance], setting: Setting, *, index: int = 0, seed: int = 0
) -> SimulatedScene:
    """Draw one scene of these utterances."""
    identity = (seed, [utterance.id for utterance in utterances])
    draw = f"d{index:04d}-{digest(identity)[:6]}"
    scene_seed = seed_from(seed, draw)
    rng = np.random.default_rng(scene_seed)
    gains = tuple(pick((-setting.level, setting.level), rng) + 0.0 for _ in utterances)
    snr = pick(math.inf if setting.snr is None else setting.snr, rng)
    acoustics = setting.draw(len(utterances), rng)
    options = _draw_options(setting, acoustics, np.random.default_rng(seed_from(seed, draw, 1)))
    device_rng = np.random.default_rng(seed_from(seed, draw, 2))
    if device := setting.draw_device(acoustics.mics, device_rng):
        options["device"] = device
    return SimulatedScene(
        name=f"s{index:04d}-{digest(identity, gains, snr, acoustics, *options.items())[:8]}",
        draw=draw,
        seed=scene_seed,
        utterances=tuple(utterances),
        acoustics=acoustics,
        gains=gains,
        snr=snr,
        asked=setting.point() | {"talkers": len(utterances)},
        **options,
    )


def _draw_options(
    setting: Setting, acoustics: Acoustics, rng: np.random.Generator
) -> dict[str, Any]:
    """Those that are not at their defaults. Their own generator leaves positions paired."""
    overlap = pick(0 if setting.overlap is None else setting.overlap, rng)
    noise = setting.noise
    options = {
        "overlap": None if setting.overlap is None else overlap,
        "noise": noise and PlacedNoise(noise.file, setting.draw_noise(acoustics, rng)),
        "bandwidth": setting.bandwidth,
        "sample_rate": int(setting.sample_rate),
    }
    return {name: value for name, value in options.items() if value != getattr(Setting, name)}


def _voice(utterance: Utterance) -> str:
    """Without a speaker's name, an utterance counts as a voice of its own. Case is ignored."""
    return utterance.speaker.casefold() or utterance.id


def _voices(utterances: Sequence[Utterance]) -> dict[str, list[Utterance]]:
    """All that each speaker says."""
    voices: dict[str, list[Utterance]] = {}
    for utterance in sorted(utterances, key=lambda utterance: utterance.id):
        voices.setdefault(_voice(utterance), []).append(utterance)
    return voices


def _count_groups(per_speaker: list[int], talkers: int) -> int:
    """The number of ways to choose utterances of this many different speakers."""
    ways = [1] + [0] * talkers
    for utterances in per_speaker:
        for size in range(talkers, 0, -1):
            ways[size] += ways[size - 1] * utterances
    return ways[talkers]


def _deal(utterances: Sequence[Utterance], talkers: int, seed: int) -> Iterator[list[Utterance]]:
    """New groups, dealt from a shuffled deck so that no utterance returns before it runs out.

    No group has a sentence twice, as the words of one talker would then count for the other.
    """
    dealt: set[frozenset[str]] = set()
    ordered = sorted(utterances, key=lambda utterance: utterance.id)
    rng = np.random.default_rng(seed_from(seed))
    sentences = {utterance.id: sentence(utterance) for utterance in ordered}
    if len(set(sentences.values())) < talkers:
        message = "talkers must say the same sentence, which flatters every WER"
        warnings.warn(message, SepwerWarning, stacklevel=3)
        sentences = {name: name for name in sentences}
    fruitless = 0  # cards since the last new group: after this many, none is left
    while fruitless < 100 * talkers * (len(dealt) + 100) + 3 * len(ordered):
        group: dict[str, Utterance] = {}
        for index in rng.permutation(len(ordered)):
            fruitless += 1
            card = ordered[index]
            if all(sentences[card.id] != sentences[other.id] for other in group.values()):
                group.setdefault(_voice(card), card)
            if len(group) == talkers:
                ids = frozenset(utterance.id for utterance in group.values())
                if ids not in dealt:
                    dealt.add(ids)
                    fruitless = 0
                    yield list(group.values())
                group = {}
