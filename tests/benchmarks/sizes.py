"""Every blind method and metric on short, long, narrow and wide input, on one core.

python tests/benchmarks/sizes.py LIBRISPEECH [NAME...]
"""

import sys
import warnings

import numpy as np
from timing import race

from sepwer import Circle, Room, bss_eval, draw_scenes, load_corpus, metrics, separate
from sepwer.audio import read_mono
from sepwer.separation.registry import METHODS

RATE = 16_000
SIZES = [(1, 2), (10, 2), (10, 6), (10, 16), (60, 6), (600, 2)]  # seconds, microphones


def conversation(speech, seconds, mics):
    """Two talkers who read on for this long in one room: their sources, mixture and words."""
    scene = draw_scenes(speech, Room(array=Circle(mics=mics)), count=1, seed=11)[0]
    own = [[u for u in speech.utterances if u.speaker == v.speaker] for v in scene.utterances]
    read = [np.concatenate([read_mono(u.path, sample_rate=RATE) for u in part]) for part in own]
    dry = np.stack([np.resize(signal, seconds * RATE) for signal in read])
    rng = np.random.default_rng(0)
    mixture = scene.acoustics.propagate(dry, sample_rate=RATE, rng=rng).images.sum(axis=0)
    mixture += 0.05 * mixture.std() * rng.standard_normal(mixture.shape, np.float32)
    words = np.resize(" ".join(u.text for u in own[0]).split(), 3 * seconds)
    return dry, mixture[:, : seconds * RATE], words


def word_errors(dry, mixture, words):
    said, heard = (metrics.normalize(" ".join(text)) for text in (words, np.sort(words)))
    return metrics.count_errors(said, heard)


def method(name):
    return lambda dry, mixture, words: separate(mixture, name, sample_rate=RATE)


JOBS = {
    **{
        name: method(name)
        for name in (*METHODS, "wpe+auxiva")
        if "oracle" not in name and name != "gss"
    },
    "BSS-eval": lambda dry, mixture, words: bss_eval(dry, mixture[:2]),
    "word errors": word_errors,
}


def main(corpus, *names):
    warnings.simplefilter("ignore")
    speech = load_corpus(corpus).for_benchmark()
    inputs = [conversation(speech, *size) for size in SIZES]
    print("| |", " | ".join(f"{seconds} s x {mics}" for seconds, mics in SIZES), "|")
    for name in names or JOBS:
        JOBS[name](*inputs[1])  # compiles
        runs = {size: lambda x=x, f=JOBS[name]: f(*x) for size, x in enumerate(inputs)}
        seconds, _ = race(runs, repeats=1, warm_up=False)
        print(f"| {name} |", " | ".join(f"{s:.2f}" for s in seconds.values()), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
