"""`gss` beside the per-turn peer, and blind `best` beside `gss`, on the reporting speakers.

python tests/benchmarks/meetings.py peer LIBRISPEECH FOLDER [--count 4] [--seconds 180]
python tests/benchmarks/meetings.py blind LIBRISPEECH [--count 12] [--rirs FOLDER --talkers 4]

The peer takes minutes for each minute of audio, so its clips and CPU time are kept in FOLDER.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from per_turn_gss import separate_turn
from threadpoolctl import threadpool_limits

from sepwer import GSS, Best, Meeting, Whisper, draw_scenes, load_corpus
from sepwer.digest import digest
from sepwer.metrics import cp_errors, diarization_errors, normalize
from sepwer.recognition import listen

RATE = 16_000


def timed(work):
    with threadpool_limits(1):
        start = time.process_time()
        return work(), time.process_time() - start


def peer_clips(mixture, folder):
    """The peer's clip for each turn and its CPU seconds, from the folder if it has run before."""
    turns = mixture.segments
    path = folder / f"{digest(mixture.observed, [(t.start, t.end) for t in turns])[:16]}.npz"
    if not path.exists():
        clips, seconds = timed(
            lambda: [separate_turn(mixture.observed, turns, turn, RATE) for turn in turns]
        )
        folder.mkdir(exist_ok=True)
        np.savez(path, *clips, seconds=seconds)
    with np.load(path) as saved:
        return [saved[f"arr_{k}"] for k in range(len(turns))], float(saved["seconds"])


def word_errors(mixture, turns, clips, transcriber):
    """cpWER's errors, with each clip heard alone."""
    streams = {}
    for turn, text in zip(turns, listen(transcriber, clips), strict=True):
        streams.setdefault(turn.speaker, []).append(replace(turn, text=normalize(text)))
    reference = [replace(turn, text=normalize(turn.text)) for turn in mixture.segments]
    return cp_errors(reference, list(streams.values()))


def guided(mixture, transcriber):
    turns = mixture.segments
    clips, seconds = timed(lambda: GSS().from_turns(mixture.observed, turns, sample_rate=RATE))
    return {
        "words": sum(len(normalize(turn.text).split()) for turn in turns),
        "clean": word_errors(mixture, turns, mixture.by_turn["clean"], transcriber),
        "gss": word_errors(mixture, turns, clips, transcriber),
        "gss_cpu": seconds,
    }


def peer(mixture, transcriber, folder):
    clips, seconds = peer_clips(mixture, folder)
    clips = [clip.astype(np.float32) for clip in clips]
    return {"peer": word_errors(mixture, mixture.segments, clips, transcriber), "peer_cpu": seconds}


def blind(mixture, transcriber):
    (turns, clips), seconds = timed(lambda: Best().find_turns(mixture.observed, sample_rate=RATE))
    errors = diarization_errors(mixture.segments, turns, collar=0.25)
    return {
        "best": word_errors(mixture, turns, clips, transcriber),
        "best_cpu": seconds,
        "counted": len({turn.speaker for turn in turns}) == mixture.n_sources,
        "speech": errors.speech,
        "mistaken": errors.rate * errors.speech,
    }


def report(rows, other, minutes):
    total = rows.sum()
    for name in "clean", "gss", other:
        print(f"{name}: cpWER {100 * total[name] / total.words:.2f} %")
    for name in "gss", other:
        print(f"{name}: {total[f'{name}_cpu'] / minutes:.2f} CPU seconds a minute")
    if other == "peer":
        share = (total.gss - total.clean) / (total.peer - total.clean)
        print(f"gss has {share:.2f} of the peer's extra errors")
        print(f"in 1/{total.peer_cpu / total.gss_cpu:.0f} of its CPU time")
    else:
        print(f"counted right in {total.counted:.0f} of {len(rows)}")
        print(f"diarization error rate {100 * total.mistaken / total.speech:.2f} %")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["peer", "blind"])
    parser.add_argument("corpus")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("per-turn-gss"))
    parser.add_argument("--count", type=int)
    parser.add_argument("--seconds", type=float, default=180.0)
    parser.add_argument("--talkers", type=int, default=5)
    parser.add_argument("--rirs")
    options = parser.parse_args()
    is_peer = options.part == "peer"
    scenes = draw_scenes(
        load_corpus(options.corpus).for_benchmark(),
        Meeting(seconds=options.seconds, rirs=options.rirs),
        talkers=options.talkers,
        count=options.count or (4 if is_peer else 12),
    )
    transcriber, rows = Whisper().load(), []
    Best().find_turns(scenes[0].render().observed[:, : 5 * RATE], sample_rate=RATE)  # compiles
    for scene in scenes:
        mixture = scene.render()
        other = (
            peer(mixture, transcriber, options.folder) if is_peer else blind(mixture, transcriber)
        )
        rows.append({"overlap": mixture.facts["overlap"]} | guided(mixture, transcriber) | other)
        print(scene.name, {name: round(value, 2) for name, value in rows[-1].items()}, flush=True)
    report(pd.DataFrame(rows), "peer" if is_peer else "best", len(rows) * options.seconds / 60)


if __name__ == "__main__":
    main()
