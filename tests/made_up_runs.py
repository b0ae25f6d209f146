"""Result rows drawn from a known model, for testing reports without running the pipeline."""

import json

import numpy as np
import pandas as pd

from sepwer.reporting import to_csv

RATES = {"clean": 0.04, "reverberant": 0.07, "mixture": 0.8, "good": 0.1, "poor": 0.3}
CONDITIONS = ("clean", "reverberant", "mixture")


def make_run(scenes=20, rates=RATES, rt60s=(0.3,), recognizer="base.en", seed=0):
    """Rows and a description. Each method substitutes words at its rate."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product(
        [rt60s, range(scenes), rates, (1, 2)], names=["rt60", "number", "method", "talker"]
    )
    rows = index.to_frame(index=False)
    number, rate = rows.pop("number"), rows["method"].map(rates)
    words = 15 + (number * 7 + rows["talker"] * 3) % 11
    wrong = rng.binomial(words, rate)
    signal = (20 - 25 * rate + rng.normal(size=len(rows))).where(rows["method"] != "clean")
    kind = {m: "oracle" if "oracle" in m else "method" for m in rates}
    reference = ["".join(f"w{i} " for i in range(n)) for n in words]
    hypothesis = [text.replace("w", "x", n) for text, n in zip(reference, wrong, strict=True)]
    draw = "d" + number.astype(str).str.zfill(3)
    scene = draw + "-" + rows["rt60"].astype(str)
    rows = rows.assign(
        scene=scene,
        draw=draw,
        point="rt60=" + rows["rt60"].astype(str) if len(rt60s) > 1 else "",
        kind=rows["method"].map(kind | dict.fromkeys(CONDITIONS, "condition")),
        recognizer=recognizer,
        language="en",
        speaker=((number + rows["talker"]) % 9).astype(str).str.zfill(3),
        utterance=draw + rows["talker"].astype(str),
        sex=np.where(number // rows["talker"] % 2, "F", "M"),
        duration=6.0,
        status="ok",
        note="",
        reference=reference,
        hypothesis=hypothesis,
        reference_normalized=reference,
        hypothesis_normalized=hypothesis,
        words=words,
        substitutions=wrong,
        deletions=0,
        insertions=0,
        characters=words * 4,
        character_errors=wrong,
        surplus="",
        looping=False,
        output=rows["talker"],
        clip=scene + rows["method"] + rows["talker"].astype(str),
        signal_output=rows["talker"],
        signal_errors=wrong,
        **dict.fromkeys(["sdr", "sir", "sar", "si_sdr", "psnr"], signal),
        delay=0.0,
        seconds=np.where(rows["method"].isin(CONDITIONS), np.nan, 0.5),
        talkers=2,
        mics=2,
        angle=number * 37.0 % 180,
    )
    if not recognizer:
        counts = ["words", "substitutions", "deletions", "insertions", "signal_errors"]
        rows[[*counts, "characters", "character_errors"]] = np.nan
        rows[["hypothesis", "hypothesis_normalized", "reference_normalized"]] = ""
    geometry = {
        "size": [8, 6, 3],
        "mics": [[3.9, 3, 1.4], [4.1, 3, 1.4]],
        "talkers": [[3, 4, 1.6], [5.5, 3.2, 1.7]],
    }
    whisper = {"model": recognizer, "weights": "abc", "language": "en", "engine": "sepwer"}
    description = {
        "versions": {"sepwer": "0.1.0"},
        "settings": {"corpus": "made-up", "seed": 0, "synthetic": False},
        "factors": ["rt60"] if len(rt60s) > 1 else [],
        "methods": {m: f"{m}()" for m in rates if m not in CONDITIONS},
        "recognizers": {recognizer: whisper} if recognizer else {},
        "scoring": {"normalizer": "whisper", "bss_engine": "fast", "filter_length": 512},
        "scenes": {s: {"fingerprint": f"f{s}", "geometry": geometry} for s in scene.unique()},
    }
    return rows, description


def fail(rows, method, scene):
    """Make the method fail on the scene, as the runner records it."""
    hit = (rows["method"] == method) & (rows["scene"] == scene)
    rows.loc[hit, ["status", "note", "hypothesis", "clip"]] = "failed", "LinAlgError", "", ""
    rows.loc[hit, "hypothesis_normalized"] = ""
    rows.loc[hit, ["substitutions", "insertions"]] = 0
    rows.loc[hit, "deletions"] = rows["words"]
    rows.loc[hit, ["sdr", "sir", "sar", "si_sdr", "psnr"]] = np.nan


def save(folder, rows, description):
    """The folder's tables without its page, which takes far longer to write."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text(json.dumps({"format": 1, **description}))
    (folder / "results.csv").write_bytes(to_csv(rows).encode())
    return folder


def hiss(clip, seconds=1):
    """Audio for any clip: noise, which no codec can shrink."""
    return np.random.default_rng(len(clip)).uniform(-0.5, 0.5, seconds * 16000).astype("float32")
