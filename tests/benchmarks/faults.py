"""What a faulty microphone, room tone or a DC offset costs each convolutive method, in dB of SDR.

python tests/benchmarks/faults.py LIBRISPEECH [SCENES]
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd

from sepwer import Circle, Noise, Room, draw_scenes, load_corpus
from sepwer.metrics import BssEval
from sepwer.plugins import parse_method
from sepwer.separation import WPE, spatial
from sepwer.separation.channels import sound_channels
from sepwer.separation.pauses import Onset, speech_frames
from sepwer.simulation import BENCHMARKS

RATE, MICS, PAUSE = 16_000, 5, 5 * 16_000
SINGLE = ["auxiva", "ilrma", "fastmnmf", "cacgmm", "t-iss", "parafac", "parafac-online"]
METHODS = [*SINGLE, *(f"wpe+{name}" for name in SINGLE), "best"]
ROOMS = [Room(array=Circle(mics=MICS)), Room(array=Circle(mics=MICS), noise=Noise())]


def sdr_by_method(audio, bss, span=slice(None)):
    dereverberated, found = WPE()(audio, sample_rate=RATE), {}
    for name in METHODS:
        method = parse_method(name.removeprefix("wpe+"))
        heard = dereverberated if name.startswith("wpe+") else audio
        talkers = method(heard, sample_rate=RATE, n_sources=2, rng=np.random.default_rng(0))
        found[name] = bss.score(talkers[:, span]).sdr.mean()
    return pd.Series(found)


def with_faults(audio, rng):
    """Each case's name, its audio, and the microphones that are sound."""
    for place, index in ("first", 0), ("another", rng.integers(1, MICS)):
        channel, rest = audio[index], [other for other in range(MICS) if other != index]
        noise = channel.std() * rng.standard_normal(len(channel))
        original = rng.choice(rest)
        # Of two equal channels neither is the faulty one, so the earlier stays.
        distinct = [other for other in range(MICS) if other != max(index, original)]
        for fault, signal, sound in [
            ("dead", 0 * channel, rest),
            ("hiss", 10 ** rng.uniform(-3, 0) * noise, rest),
            ("duplicate", audio[original], distinct),
            ("noise at speech level", channel + noise, rest),
        ]:
            faulty = audio.copy()
            faulty[index] = signal
            yield f"{fault}, {place}", faulty, sound


def with_pauses(scene, mixture, number):
    """Each case's name, its audio, and where the speech starts."""
    audio, other = mixture.observed, replace(scene, seed=scene.seed + 1).render()
    own, fresh = (each.observed - each.images.sum(axis=0) for each in (mixture, other))
    tone = np.pad(fresh * own.std() / fresh.std(), [(0, 0), (0, PAUSE)], "reflect")[:, :PAUSE]
    yield "tone before, with an offset", np.hstack([tone, audio]) + np.float32(0.1), PAUSE
    yield "tone after", np.hstack([audio, tone]), 0
    before = PAUSE * (number // 2 % 2)  # each room has it on each side in turn
    yield "digital silence", np.pad(audio, [(0, 0), (before, PAUSE - before)]), before


def losses(speech, count):
    rooms = [draw_scenes(speech, room, count=count) for room in ROOMS]
    rng, rows, exact = np.random.default_rng(0), [], {}
    for number in range(count):
        scene = rooms[number % 2][number]
        mixture = scene.render()
        bss, samples = BssEval(mixture.dry), mixture.observed.shape[1]
        for case, audio, sound in with_faults(mixture.observed, rng):
            kept = list(sound_channels(audio, sample_rate=RATE).kept)
            exact[case] = exact.get(case, 0) + (kept == sound)
            change = pd.Series(0.0, METHODS)  # the same channels give the same outputs
            if kept != sound:
                change = sdr_by_method(audio[kept], bss) - sdr_by_method(audio[sound], bss)
            rows.append(change.rename(case))
        plain = sdr_by_method(mixture.observed, bss)
        rows.append(plain.rename("SDR as it is"))
        for case, audio, start in with_pauses(scene, mixture, number):
            kept = list(sound_channels(audio, sample_rate=RATE).kept)
            change = sdr_by_method(audio[kept], bss, slice(start, start + samples)) - plain
            rows.append(change.rename(case))
    print(f"Of {count} scenes, those in which exactly the sound microphones are kept: {exact}")
    by_case = pd.DataFrame(rows).groupby(level=0, sort=False)
    for title, table in ("Mean", by_case.mean()), ("Worst", by_case.min()):
        print(f"{title} change of SDR:\n{table.T.round(1).to_string()}")


def leaderboard(speech):
    """List the scenes that anything touches. The others' outputs are as without these steps."""
    for name, benchmark in BENCHMARKS.items():
        touched, seconds, cost = [], 0, 0
        for scene in draw_scenes(speech, benchmark.room, talkers=benchmark.talkers, count=100):
            audio, started = scene.render().observed, time.process_time()
            note = sound_channels(audio, sample_rate=RATE).note
            seconds, cost = seconds + audio.shape[1] / RATE, cost + time.process_time() - started
            touched.append(
                {"a channel left out": bool(note)} | steps_taken(audio, benchmark.talkers)
            )
        which = {
            step: np.flatnonzero(hits).tolist() for step, hits in pd.DataFrame(touched).items()
        }
        print(
            f"{name}: survey {1000 * cost / seconds:.1f} ms a second; of 100 scenes {which}",
            flush=True,
        )


def steps_taken(audio, talkers):
    """Whether the audio, or what WPE makes of it, sets off each remedy."""
    steps = dict.fromkeys(["an offset", "a pause", "an onset"], False)
    for heard in audio, WPE()(audio, sample_rate=RATE):
        steps["an offset"] |= spatial.without_offsets(heard) is not heard
        for frame in 0.064, 0.128, 0.256:
            spectra = spatial.analyze(heard, round(frame * RATE))
            steps["a pause"] |= not speech_frames(spectra, frame).all()
        onset = Onset(fewest=2 * (talkers + 1), most=8 * (talkers + 1))
        steps["an onset"] |= any(map(onset, np.split(spectra, range(4, spectra.shape[2], 4), 2)))
    return steps


def main(corpus, count=20):
    speech = load_corpus(corpus).for_benchmark()
    leaderboard(speech)
    losses(speech, int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
