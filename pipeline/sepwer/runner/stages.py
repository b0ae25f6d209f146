"""A scene's way through the stages: render, separate, measure, transcribe, score.

Each stage does only what the store lacks. A worker takes a few scenes as far as it may: to their
rows, unless a method or recogniser has a lane of its own workers.
"""

import functools
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sepwer.audio import resample
from sepwer.digest import code_digest, digest
from sepwer.errors import SepwerError, explain, require
from sepwer.metrics import BssEval
from sepwer.mixtures import Estimates
from sepwer.plugins.failures import HangError
from sepwer.plugins.methods import Method
from sepwer.runner.audio import LostClipError, SceneAudio
from sepwer.runner.plan import CONDITIONS, Lane, Plan
from sepwer.runner.rows import scene_rows
from sepwer.runner.scoring import Row, score_signals, scoring_digest
from sepwer.runner.timing import run_timed
from sepwer.runner.work import Outputs, Rendered, Work, as_turns
from sepwer.runner.workers import Guard
from sepwer.separation.channels import sound_channels
from sepwer.types import SAMPLE_RATE

_BATCH_SECONDS = 960  # of audio that a worker gathers for a recogniser
_MOST_HANGS = 2
_HEARING = ("recognition/listening.py", "recognition/speech.py")

Job = tuple[Lane, list[Work]]
Scenes = Sequence[tuple[Work, SceneAudio]]


def next_lane(plan: Plan, work: Work) -> Lane:
    """Whose turn it is. Methods with a lane go first, and recognisers with one last."""
    if work.signals is None:
        lanes = [plan.lane_of("method", name) for name in plan.methods if name not in work.outputs]
    else:
        lanes = [plan.lane_of("recogniser", n) for n in plan.recognizers if n not in work.texts]
    return next(filter(None, lanes), None)


def advance(plan: Plan, job: Job, guard: Guard) -> list[Work]:
    """Do all that this lane can do for these scenes."""
    lane, works = job
    try:
        _advance(plan, lane, works, guard)
    except LostClipError:
        require(not all(work.afresh for work in works), f"{plan.store.root}: clips keep vanishing")
        works = [Work(work.scene, afresh=True, stale=work.stale) for work in works]
        return advance(plan, (None, works), guard) if not plan.lanes else works
    return works


def _advance(plan: Plan, lane: Lane, works: list[Work], guard: Guard) -> None:
    batch, seconds = [], 0.0
    for work in works:
        audio = SceneAudio(work.scene, plan.store)
        work.rendered = work.rendered or render(plan, work, audio)
        for label, method in plan.methods.items():
            if label not in work.outputs and plan.lane_of("method", label) == lane:
                work.outputs[label] = separate(plan, work, audio, label, method, guard)
        if lane is None:
            work.signals = measure(plan, work, audio)
        if work.signals is None:
            continue
        audio.forget_mixture()
        batch.append((work, audio))
        seconds += work.rendered.seconds * work.scene.talkers * len(work.outputs)
        if work is works[-1] or (lane is None and seconds >= _BATCH_SECONDS):
            for name in plan.recognizers:
                if plan.lane_of("recogniser", name) == lane:
                    transcribe(plan, batch, name, guard)
            batch, seconds = [], 0
    for work in works:
        if work.signals is not None and len(work.texts) == len(plan.recognizers):
            work.rows = scene_rows(plan, work)


def render(plan: Plan, work: Work, audio: SceneAudio) -> Rendered:
    """Mix the scene, find its faulty microphones, and keep the clips of the three conditions."""
    sources = ("mixtures", "simulation", "runner", "separation/channels.py")
    key = digest(
        work.scene, code_digest(*sources, libraries=("av", "pyroomacoustics", "soundfile"))
    )
    if not work.afresh and (record := plan.store.get("scenes", key)):
        return Rendered(**record)
    mixture = audio.mixture
    sound = sound_channels(mixture.observed, sample_rate=mixture.sample_rate)
    heard = {
        "clean": mixture.clean,
        "reverberant": mixture.reverberant,
        "mixture": mixture.observed[[sound.kept[0]]],
    }
    conditions = {name: Outputs(audio.keep(x)) for name, x in heard.items() if x is not None}
    # The mixture's one clip stands for every talker.
    conditions["mixture"] = Outputs(
        conditions["mixture"].clips * mixture.n_sources, note=sound.note
    )
    turns = as_turns(mixture.segments)
    conditions = {
        name: Outputs(audio.keep(x), turns=turns) for name, x in mixture.by_turn.items()
    } | conditions
    rendered = Rendered(
        observed=digest(mixture.observed),
        references=digest(mixture.dry, mixture.early, mixture.images),
        samples=mixture.observed.shape[1],
        sample_rate=mixture.sample_rate,
        segments=list(map(asdict, mixture.segments)),
        facts=dict(mixture.facts),
        durations=[len(clip) / mixture.sample_rate for clip in mixture.clean or ()],
        diarization=digest(as_turns(mixture.diarization or ()), turns),
        conditions={name: vars(outputs) for name, outputs in conditions.items()},
        sound_mics=list(sound.kept),
        faults=sound.note,
    )
    plan.store.put("scenes", key, vars(rendered))
    return rendered


def separate(
    plan: Plan, work: Work, audio: SceneAudio, label: str, method: Method | Estimates, guard: Guard
) -> Outputs:
    """One method's outputs. A built-in one gets the sound microphones, and a plug-in all."""
    scene, rendered = work.scene, work.rendered
    assert rendered
    if reason := plan.skipped.get((label, scene.name)):
        return Outputs([], note=reason, status="skipped")
    if isinstance(method, Estimates):
        samples, rate = rendered.samples, rendered.sample_rate
        return Outputs(audio.keep(method.read(scene.name, samples=samples, sample_rate=rate)))

    shown = (method.is_oracle and rendered.references, method.is_guided and rendered.diarization)
    code = code_digest("runner", "plugins/methods.py", "separation/channels.py")
    inputs = (rendered.observed, shown, scene.talkers, scene.takes_turns, scene.seed, code)
    stored, unchecked = plan.reuse.recall("separations", method, inputs)
    work.needed["separations"] += 1
    if stored and not unchecked and not work.afresh:
        work.reused["separations"] += 1
        return Outputs(**stored)

    faults = rendered.faults if method.steps[-1].is_built_in else ""
    # Outside the guard: a scene that cannot be rendered is no fault of the method.
    mixture = audio.at_mics(rendered.sound_mics) if faults else audio.mixture
    try:
        require(method.hangs < _MOST_HANGS, "it was not run, after it had hung on other scenes")
        with guard(f"{label} on {scene.name}", method.time_limit(rendered.seconds)):
            if faults:
                method.check(mics=len(mixture.observed), n_sources=scene.talkers)
            (clips, turns), seconds, notes = run_timed(method, mixture, scene.seed)
    except Exception as error:  # a failure is a result: the other scenes and methods go on
        method.hangs += isinstance(error, HangError)
        outputs = Outputs([], note=_joined(explain(error), faults), status="failed")
    else:
        outputs = Outputs(
            audio.keep(clips),
            seconds,
            _joined(faults, *notes),
            turns=None if turns is None else as_turns(turns),
        )
    if unchecked:
        is_same = (stored["clips"], stored["turns"]) == (outputs.clips, outputs.turns)
        plan.reuse.checked(method, unchecked, is_same=is_same)
        if is_same:
            return Outputs(**stored)
        work.stale.add(label)
    if outputs.status == "ok":
        plan.reuse.keep("separations", method, inputs, vars(outputs))
    return outputs


def measure(plan: Plan, work: Work, audio: SceneAudio) -> dict[str, list[Row]]:
    """The signal metrics of the conditions and of every method, at the scene's own rate."""
    rendered, talkers = work.rendered, work.scene.talkers
    assert rendered
    conditions = {name: Outputs(**fields) for name, fields in rendered.conditions.items()}
    work.outputs = conditions | {label: work.outputs[label] for label in plan.methods}
    for clip in dict.fromkeys(clip for found in work.outputs.values() for clip in found.clips):
        work.audible[clip] = clip
        if rendered.sample_rate != SAMPLE_RATE:
            resampled = resample(audio.clip(clip), rendered.sample_rate, SAMPLE_RATE)
            work.audible[clip] = audio.keep([resampled])[0]

    @functools.cache
    def bss() -> BssEval | None:
        dry = audio.mixture.dry
        options = {"filter_length": plan.filter_length, "engine": plan.bss_engine}
        return None if dry is None else BssEval(dry, **options)

    def signals(label: str, found: Outputs) -> list[Row]:
        if label == "clean" or found.status != "ok" or found.turns is not None:
            return [{} for _ in range(talkers)]
        ways = {"in_order": label in CONDITIONS, "at_first_mic": rendered.sound_mics[0] == 0}
        inputs = (rendered.references, talkers, rendered.sample_rate, found.clips, ways)
        return plan.store.remember(
            "scores",
            digest(inputs, plan.bss_engine, plan.filter_length, scoring_digest()),
            lambda: score_signals(audio.mixture, bss(), list(map(audio.clip, found.clips)), **ways),
        )

    return {label: signals(label, found) for label, found in work.outputs.items()}


def transcribe(plan: Plan, batch: Scenes, name: str, guard: Guard) -> None:
    """Several scenes' clips in one batch. Only those that are new to the recogniser are heard."""
    listener, code = plan.recognizers[name], code_digest(*_HEARING)
    owners = {clip: (work, audio) for work, audio in batch for clip in work.audible.values()}

    def hear(clips: list[str]) -> list[list[Any]]:
        samples = [owners[clip][1].clip(clip) for clip in clips]
        limit = listener.time_limit(sum(map(len, samples)) / SAMPLE_RATE)
        try:
            with guard(f"recogniser {name}", limit):
                return [list(map(list, pieces)) for pieces in listener.pieces(samples)]
        except Exception as error:  # such as a model that does not load
            raise SepwerError(f"recogniser {name} failed: {explain(error)}") from None

    texts = {}
    for clip, (work, _) in owners.items():
        text, unchecked = plan.reuse.recall("transcripts", listener, (clip, code))
        if unchecked:
            is_same = hear([clip]) == [text]
            plan.reuse.checked(listener, unchecked, is_same=is_same)
            if not is_same:
                work.stale.add(name)
                continue
        if text is not None:
            texts[clip] = text
            work.reused["transcripts"] += not unchecked
    if new := [clip for clip in owners if clip not in texts]:
        for clip, text in zip(new, hear(new), strict=True):
            texts[clip] = text
            plan.reuse.keep("transcripts", listener, (clip, code), text)
    for work, _ in owners.values():
        work.needed["transcripts"] += 1
    for work, _ in batch:
        work.texts[name] = {clip: texts[clip] for clip in work.audible.values()}


def _joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))
