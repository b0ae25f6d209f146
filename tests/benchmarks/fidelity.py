"""Does the default engine write the words of the full window in float32?

python tests/benchmarks/fidelity.py CORPUS [--model NAME] [--language CODE] [--scenes N]
"""

import numpy as np
import typer

from sepwer import Experiment, Whisper, draw_scenes, load_corpus

KINDS = {
    "clean": "clean",
    "reverberant": "reverberant",
    "wpe+auxiva": "well separated",
    "auxiva": "poorly separated",
}


def difference(name, rows, first, second):
    """Print both capped WERs and the paired 90 % interval of first - second, resampling draws."""
    errors = rows.substitutions + rows.deletions + rows.insertions
    rows = rows.assign(errors=np.minimum(errors, rows.words))
    a, b = (rows[rows.recognizer == label].reset_index() for label in (first, second))
    words, ours, theirs = (
        side.groupby("draw")[column].sum().to_numpy()
        for side, column in ((a, "words"), (a, "errors"), (b, "errors"))
    )
    picks = np.random.default_rng(0).integers(len(words), size=(10_000, len(words)))
    low, high = np.quantile(100 * (ours - theirs)[picks].sum(1) / words[picks].sum(1), [0.05, 0.95])
    same = (a.hypothesis_normalized == b.hypothesis_normalized).groupby(a["clip"]).all()
    print(
        f"| {name} | {len(same)} | {100 * same.mean():.1f} | {100 * ours.sum() / words.sum():.2f} "
        f"| {100 * theirs.sum() / words.sum():.2f} | {low:+.2f} to {high:+.2f} |"
    )


def main(
    corpus: str,
    model: str = "",
    language: str = "en",
    scenes: int = 110,
    reference_scenes: int = 0,
    jobs: int | None = None,
):
    speech = load_corpus(corpus, language=language)
    speech = speech.split("reporting") if speech.has_split("reporting") else speech
    drawn = draw_scenes(speech, count=scenes, seed=7)
    ways = {"default": {}, "full": {"window": "full"}, "openai": {"engine": "openai"}}

    def run(count, *names):
        recognizers = {n: Whisper(model or None, language=language, **ways[n]) for n in names}
        methods = "wpe+auxiva,auxiva"
        rows = Experiment(scenes=drawn[:count], methods=methods, recognizer=recognizers).run(
            jobs=jobs
        )
        print(recognizers[names[0]].describe())
        return rows

    rows = run(scenes, "default", "full")
    print("| Speech | Clips | Same text, % | Default | Full | 90 % interval of the difference |")
    for method, kind in KINDS.items():
        difference(kind, rows[rows.method == method], "default", "full")
    difference("these four", rows[rows.method.isin(KINDS)], "default", "full")
    difference("mixture", rows[rows.method == "mixture"], "default", "full")
    if reference_scenes:
        rows = run(reference_scenes, "full", "openai")
        difference("full against openai-whisper", rows, "full", "openai")


if __name__ == "__main__":
    typer.run(main)
