"""`sepwer meeting` on a simulated meeting of 5 talkers and 7 microphones: time, memory and cpWER.

python tests/benchmarks/long_meeting.py LIBRISPEECH MINUTES FOLDER [OPTION...]

The recording stays in FOLDER for the next time, with its reference. Options go to the command.
"""

import multiprocessing
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL

import psutil
import soundfile

from sepwer import Meeting, draw_scenes, load_corpus
from sepwer.annotations import read_segments, to_stm
from sepwer.metrics import cp_errors, normalize

TALKERS = 5


def simulate(librispeech, minutes, path):
    speech = load_corpus(librispeech).split("reporting")
    setting = Meeting(seconds=60 * minutes, overlap=0.2)
    mixture = draw_scenes(speech, setting, talkers=TALKERS, count=1)[0].render()
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, mixture.observed.T, mixture.sample_rate)
    path.with_suffix(".stm").write_text(to_stm({path.stem: mixture.segments}))


def watched(command):
    """Its wall time, and the most that all its processes held in memory at once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, peak


def normalized(path):
    (segments,) = read_segments(path).values()
    return [replace(segment, text=normalize(segment.text)) for segment in segments]


def main(librispeech, minutes, folder, *options):
    path = Path(folder, f"meeting-{minutes}.wav")
    reference, out = path.with_suffix(".stm"), path.with_suffix(".out")
    if not reference.exists():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(simulate, (librispeech, float(minutes), path))
    command = [sys.executable, "-m", "sepwer", "meeting", path, f"--out={out}", "--force"]
    seconds, peak = watched([*command, *options])
    said, heard = normalized(reference), normalized(out / "transcript.json")
    speakers = {segment.speaker for segment in heard}
    errors = cp_errors(said, [[s for s in heard if s.speaker == speaker] for speaker in speakers])
    words = sum(len(segment.text.split()) for segment in said)
    print(
        f"{minutes} minutes: {seconds:.0f} s, {peak / 1e9:.2f} GB, "
        f"{len(list(out.glob('talker*.wav')))} of {TALKERS} talkers, "
        f"cpWER {100 * errors / words:.1f} % of {words} words"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
