"""Writing small corpora."""

import json

import numpy as np
import soundfile

TONE = 0.3 * np.sin(np.arange(16_000) / 5)


def make(folder, files):
    """Text is written as it is; None stands for two seconds of audio at 8 kHz."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            soundfile.write(path, TONE, 8000, format="NIST" if path.suffix == ".WAV" else None)
        elif isinstance(content, np.ndarray):
            soundfile.write(path, content, 8000, "FLOAT")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def folder_of(folder, texts):
    audio = {f"{name}.wav": None for name in texts}
    return make(folder, audio | {f"{name}.txt": text for name, text in texts.items()})
