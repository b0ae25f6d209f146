"""Does the gate pass unchanged reruns on other arithmetic, and fail planted regressions?

Each case runs the six-mics benchmark, and is gated against a plain run of the same scenes.
Unchanged reruns start from an empty store; planted regressions use the warm one.
"""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

import sepwer
from sepwer.gate import judge, update_baseline
from sepwer.reporting import to_markdown
from sepwer.reporting.display import number
from sepwer.types import Array

METHODS = "--methods=fastica,auxiva,wpe+auxiva"
AVX = {  # without fused multiply-adds, so it rounds unlike any x86 CPU of today
    "ONEDNN_MAX_CPU_ISA": "AVX",
    "MKL_ENABLE_INSTRUCTIONS": "SSE4_2",
    "ATEN_CPU_CAPABILITY": "default",
    "OPENBLAS_CORETYPE": "Sandybridge",
    "NUMBA_CPU_NAME": "sandybridge",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
}
UNCHANGED = {
    "threads": ([METHODS, "--jobs=0"], {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}),
    "avx": ([METHODS], AVX),
    "float32": ([METHODS, "--window=full"], {}),
    "openai": ([METHODS, "--engine=openai"], {}),
}
PLANTED = {
    "dropout": "fastica,auxiva,wpe+auxiva=gate_study:with_dropout",
    "two-iterations": "fastica,auxiva=auxiva(iterations=2),wpe+auxiva",
    "raises": "fastica,auxiva=gate_study:raises,wpe+auxiva",
    "removed": "fastica,wpe+auxiva",
}


def with_dropout(
    audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
) -> Array:
    """A subtle regression: a quarter of a second goes missing."""
    outputs = sepwer.separate(audio, "wpe+auxiva", sample_rate=sample_rate, n_sources=n_sources)
    outputs[:, 2 * sample_rate : 2 * sample_rate + sample_rate // 4] = 0
    return outputs


def raises(audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator) -> Array:
    raise RuntimeError("planted")


def study(
    corpus: Path,
    cases: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    scenes: int = 40,
    out: Annotated[Path, typer.Option(help="Cases that are here are not run again.")] = Path(
        "runs"
    ),
) -> None:
    """Print each case's exit code, and each method's change (and the change allowed) in points."""

    def run(case: str, options: list[str], variables: dict[str, str]) -> Path:
        folder = out / f"gate-{scenes}-{case}"
        command = [sys.executable, "-m", "sepwer", "run", "--benchmark=six-mics", *options]
        command += [f"--corpus={corpus}", f"--scenes={scenes}", f"--out={folder}"]
        path = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        if not folder.exists():
            environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(path)}
            subprocess.run(command, env=environment, stdout=subprocess.DEVNULL)
        return folder

    baseline = out / f"gate-{scenes}.json"
    update_baseline(run("plain", [METHODS], {}), baseline)
    table = []
    for case in cases or [*UNCHANGED, *PLANTED]:
        if case in UNCHANGED:
            options, variables = UNCHANGED[case]
            with tempfile.TemporaryDirectory() as store:
                folder = run(case, [*options, f"--cache={store}"], variables)
        else:
            folder = run(case, [f"--methods={PLANTED[case]}"], {})
        verdict = judge(folder, baseline)
        changes = {
            check.name: number(check.after - check.before, ".2f")
            + ("" if math.isnan(check.allowed) else f" ({check.allowed:.2f})")
            for check in verdict.checks
        }
        table.append({"Case": case, "Exit": verdict.exit_code} | changes)
    print(to_markdown(pd.DataFrame(table)))


if __name__ == "__main__":
    typer.run(study)
