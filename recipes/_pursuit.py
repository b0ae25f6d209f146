"""The experiment of Chen, Zhou, Jiao and He, on any sources: random mixes in white noise."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from _output import mean_and_interval, publish
from matplotlib.figure import Figure

from sepwer.reporting import to_markdown
from sepwer.reporting.style import COLORS, house_style
from sepwer.separation import ica
from sepwer.types import Array

Sources = Callable[[np.random.Generator], Array]

VARIANCE, ITERATIONS, SNRS = 0.01, 200, range(-20, 41, 10)
# The paper tells the noise level to the methods that use it, which makes them oracles.
NOISE_AWARE: dict[str, Callable[..., ica.Unmixing]] = {
    "noisy-fpcp": ica.noisy_fpcp,
    "noisy-cp": ica.noisy_cp,
    "noisy-ica": ica.noisy_ica,
}
LABELS = {
    "noisy-fpcp": "noisy-fpcp (oracle)",
    "noisy-cp": "noisy-cp (oracle)",
    "fpcp": "fpcp",
    "noisy-ica": "noisy-ica (oracle)",
}
CLAIMS = [
    ("noisy-fpcp", "fpcp"),
    ("noisy-cp", "fpcp"),
    ("fpcp", "noisy-ica"),
    ("noisy-fpcp", "noisy-cp"),
]


def run_trials(sources: Sources, count: int, seed: int, snr: float | None = None) -> pd.DataFrame:
    """A row for each trial and method. All methods and SNRs share a trial's mix and start."""
    rows = []
    for trial in range(count):
        rng = np.random.default_rng([seed, trial])
        s = sources(rng)
        s = (s - s.mean(axis=1, keepdims=True)) / s.std(axis=1, keepdims=True)
        mixing, start = rng.standard_normal((2, len(s), len(s)))
        variance = VARIANCE if snr is None else np.var(mixing @ s) / 10 ** (snr / 10)
        x = mixing @ s + np.sqrt(variance) * rng.standard_normal(s.shape)
        for name in LABELS:
            unmix = partial(NOISE_AWARE[name], noise=variance) if name in NOISE_AWARE else ica.fpcp
            began = time.process_time()
            fit = unmix(x, start=start, iterations=ITERATIONS)
            ms = 1000 * (time.process_time() - began)
            path = ica.performance_index(fit.history @ mixing)
            path = np.pad(path, (0, ITERATIONS - fit.iterations), "edge")
            rows.append((name, snr, path[-1], path, fit.iterations, fit.converged, ms))
    return pd.DataFrame(
        rows, columns=["method", "snr", "index", "path", "iterations", "converged", "ms"]
    )


def tabulate(fixed: pd.DataFrame, swept: pd.DataFrame, paper: Mapping[str, float]) -> str:
    runs = dict(list(fixed.groupby("method")))
    index = {name: runs[name]["index"].to_numpy() for name in LABELS}
    methods = [
        {
            "Method": label,
            "Paper's index": paper[name],
            **dict(
                zip(["Mean index", "95 % interval"], mean_and_interval(index[name]), strict=True)
            ),
            "Median index": f"{np.median(index[name]):.4f}",
            "Converged (%)": f"{100 * runs[name]['converged'].mean():.1f}",
            "Median iterations": f"{runs[name]['iterations'].median():.0f}",
            "Median time (ms)": f"{runs[name]['ms'].median():.1f}",
        }
        for name, label in LABELS.items()
    ]
    pairs = pd.DataFrame(
        [(a, b, *mean_and_interval(index[a] - index[b])) for a, b in CLAIMS],
        columns=["Method", "Against", "Paired difference of the index", "95 % interval"],
    )
    means = swept.pivot_table("index", "method", "snr").loc[list(LABELS)].map("{:.3f}".format)
    means = means.rename(index=LABELS, columns="{} dB".format).reset_index(names="Mean index")
    note = (
        f"{len(fixed) // len(LABELS)} trials at a noise variance of {VARIANCE}, and "
        f"{len(swept) // len(LABELS) // len(SNRS)} at each SNR, of up to {ITERATIONS} iterations. "
        "A lower index is better. An oracle is told the noise level.\n"
    )
    return "\n".join([*map(to_markdown, (pd.DataFrame(methods), pairs, means)), note])


@house_style()
def plot(fixed: pd.DataFrame, swept: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(10.5, 3))
    by_iteration, by_snr, by_time = figure.subplots(1, 3)
    for (name, label), color in zip(LABELS.items(), COLORS, strict=False):
        own = fixed[fixed["method"] == name]
        by_iteration.plot(np.mean(own["path"].tolist(), axis=0), color=color, label=label)
        means = swept[swept["method"] == name].groupby("snr")["index"].mean()
        by_snr.plot(means, color=color, marker=".")
        times = np.sort(own["ms"][own["converged"]])
        by_time.step(times, 100 * np.arange(1, len(times) + 1) / len(own), where="post", c=color)
    by_iteration.set(xlabel="Iterations", ylabel="Mean performance index", ylim=0)
    by_snr.set(xlabel="SNR (dB)", ylabel="Mean performance index", ylim=0)
    by_time.set(xlabel="Time (ms)", ylabel="Trials converged (%)", xlim=0, ylim=(0, 100))
    figure.legend(loc="outside right upper")
    return figure


def compare(
    sources: Sources, paper: Mapping[str, float], trials: int, seed: int, out: Path
) -> None:
    run_trials(sources, 1, seed)  # compiles the kernel, which is no part of any method's time
    fixed = run_trials(sources, trials, seed)
    swept = pd.concat(run_trials(sources, -(-trials // 4), seed, snr) for snr in SNRS)
    publish(out, tabulate(fixed, swept, paper), plot(fixed, swept))
