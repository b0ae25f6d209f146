"""What cutting streams blindly does to WER, on the reporting speakers.

python tests/benchmarks/hearing.py LIBRISPEECH turns [RECORDINGS]
python tests/benchmarks/hearing.py LIBRISPEECH short [SCENES]

`turns`: a minute of turn-taking as a plain manifest with each talker's text joined, beside the same
outputs cut at the true turns, and uncut. `short`: six-mics scenes, beside the same clips uncut.
"""

import csv
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import sepwer
from sepwer.audio import write_audio
from sepwer.digest import digest
from sepwer.metrics import count_errors, normalize
from sepwer.recognition import listen
from sepwer.recognition.listening import transcribe_whole
from sepwer.types import talker_texts

RATE = 16_000
METHODS = ("wpe+auxiva", "best")


def remembering(transcriber):
    """Most clips are the same whether they are cut or not."""
    texts = {}

    def transcribe(clips):
        if new := {key: clip for clip in clips if (key := digest(clip)) not in texts}:
            texts.update(zip(new, transcriber(list(new.values())), strict=True))
        return [texts[digest(clip)] for clip in clips]

    return transcribe


def errors_and_words(references, hypotheses):
    """With the best pairing."""
    table = [[count_errors(normalize(r), normalize(h)) for h in hypotheses] for r in references]
    errors = np.array([[counts.errors for counts in row] for row in table])
    return np.array([errors[linear_sum_assignment(errors)].sum(), sum(r[0].words for r in table)])


def at_true_turns(transcriber, streams, segments):
    """Each talker's text, from the stream that has the most of its energy in their turns."""
    spans = defaultdict(list)
    for segment in segments:
        spans[segment.speaker].append(slice(round(segment.start * RATE), round(segment.end * RATE)))
    shares = streams**2 / np.sum(streams**2, axis=1, keepdims=True)
    table = [sum(shares[:, span].sum(axis=1) for span in own) for own in spans.values()]
    _, chosen = linear_sum_assignment(table, maximize=True)
    return [
        " ".join(transcribe_whole(transcriber, [streams[stream, span] for span in own]))
        for stream, own in zip(chosen, spans.values(), strict=True)
    ]


def through_a_manifest(transcriber, mixture, method):
    """The errors and words of a run, and the outputs that it heard."""
    outputs = []

    class Loaded:
        def load(self):
            return transcriber

    def separator(audio, *, sample_rate, n_sources, rng):
        outputs.append(sepwer.separate(audio, method, sample_rate=sample_rate, n_sources=n_sources))
        return outputs[-1]

    texts = talker_texts(mixture.segments)
    with tempfile.TemporaryDirectory() as folder:
        write_audio(Path(folder, "talk.wav"), mixture.observed, sample_rate=RATE)
        with (manifest := Path(folder, "manifest.csv")).open("w", newline="") as file:
            header = ["mixture", *(f"text_{n}" for n in range(1, len(texts) + 1))]
            csv.writer(file).writerows([header, ["talk.wav", *texts]])
        experiment = sepwer.Experiment(
            scenes=sepwer.read_mixtures(manifest), methods={"it": separator}, recognizer=Loaded()
        )
        rows = experiment.run(jobs=0, cache=Path(folder, "store")).query("method == 'it'")
    errors = rows.substitutions + rows.deletions + rows.insertions
    return np.array([errors.sum(), rows.words.sum()]), outputs[0]


def turns(speech, transcriber, count=3):
    for talkers in (2, 3):
        setting = sepwer.Meeting(seconds=60)
        for scene in sepwer.draw_scenes(speech, setting, talkers=talkers, count=count):
            mixture = scene.render()
            texts = talker_texts(mixture.segments)
            for method in METHODS:
                row = f"{method}, {talkers} talkers"
                counts, streams = through_a_manifest(transcriber, mixture, method)
                yield row, "blind", counts
                cut = at_true_turns(transcriber, streams, mixture.segments)
                yield row, "true turns", errors_and_words(texts, cut)
                uncut = transcribe_whole(transcriber, list(streams))
                yield row, "uncut", errors_and_words(texts, uncut)


def short(speech, transcriber, count=20):
    for scene in sepwer.draw_scenes(speech, count=count):
        mixture = scene.render()
        rows = {
            "clean": mixture.clean,
            "reverberant": mixture.reverberant,
            "mixture": mixture.observed[[0, 0]],
        }
        for method in ("auxiva", *METHODS):
            rows[method] = sepwer.separate(mixture.observed, method, sample_rate=RATE)
        for row, clips in rows.items():
            for way, transcribe in (("blind", listen), ("uncut", transcribe_whole)):
                heard = transcribe(transcriber, list(clips))
                yield row, way, errors_and_words(talker_texts(mixture.segments), heard)


def main(librispeech, kind, *count):
    speech = sepwer.load_corpus(librispeech).split("reporting")
    trial, transcriber = (
        {"turns": turns, "short": short}[kind],
        remembering(sepwer.Whisper().load()),
    )
    totals = defaultdict(lambda: defaultdict(list))
    for row, way, counts in trial(speech, transcriber, *map(int, count)):
        totals[row][way].append(counts)
        print(row, way, counts, file=sys.stderr)
    for row, ways in totals.items():
        for way, counts in ways.items():
            errors, words = np.transpose(counts)
            rate = 100 * errors.sum() / words.sum()
            print(
                f"{row:22} {way:10} {rate:6.1f} % of {words.sum()} words, errors {errors.tolist()}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
