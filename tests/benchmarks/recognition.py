"""Whisper on one core: sepwer beside faster-whisper (int8, greedy) and its own full window.

python tests/benchmarks/recognition.py CORPUS [--model SIZE] [--language CODE] [--clips N]
"""

import itertools
import shutil
import tempfile
from pathlib import Path

import torch
import typer
from timing import race, show

from sepwer import Whisper, draw_scenes, load_corpus
from sepwer.audio import read_mono
from sepwer.metrics import ErrorCounts, count_errors, normalize
from sepwer.recognition import listen


def faster_whisper_folder(parent, size="base.en"):
    """The model as faster-whisper wants it, made by CTranslate2's own converter."""
    from ctranslate2.converters import TransformersConverter

    folder = Path(parent, f"faster-whisper-{size}")
    if not folder.exists():
        draft, files = tempfile.mkdtemp(dir=parent), ["tokenizer.json", "preprocessor_config.json"]
        converter = TransformersConverter(f"openai/whisper-{size}", copy_files=files)
        shutil.move(converter.convert(draft, quantization="int8", force=True), folder)
    return str(folder)


def main(
    corpus: str,
    model: str = "base.en",
    language: str = "en",
    clips: int = 24,
    mixtures: bool = typer.Option(False, help="Two talkers at once, against the first's words."),
    full: bool = typer.Option(False, help="Also time the full window."),
):
    from faster_whisper import WhisperModel

    torch.set_num_threads(1)
    speech = load_corpus(corpus, language=language)
    speech = speech.split("reporting") if speech.has_split("reporting") else speech
    utterances = speech.utterances[:: max(1, len(speech.utterances) // clips)]
    utterances = list(itertools.islice(itertools.cycle(utterances), clips))
    audio = [read_mono(utterance.path, sample_rate=16_000) for utterance in utterances]
    if mixtures:
        scenes = draw_scenes(speech, count=clips)
        utterances, audio = zip(
            *((s.utterances[0], s.render().observed[0]) for s in scenes), strict=True
        )
    folder = faster_whisper_folder(tempfile.gettempdir(), model)
    peer = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=1)

    def theirs(clip):
        options = {"beam_size": 1, "temperature": 0, "without_timestamps": True}
        return "".join(part.text for part in peer.transcribe(clip, language, **options)[0])

    def ours(window):
        transcriber = Whisper(model, language=language, window=window).load()
        return lambda some: listen(transcriber, some)

    systems = {"sepwer": ours("auto"), "faster-whisper": lambda some: list(map(theirs, some))}
    systems |= {"sepwer, full window": ours("full")} if full else {}
    for system in systems.values():
        system(audio[:1])
    contestants = {name: lambda run=system: run(audio) for name, system in systems.items()}
    seconds, results = race(contestants, repeats=1, warm_up=False)
    notes = {}
    for name, texts in results.items():
        heard = [normalize(text, language) for text in texts]
        said = [normalize(utterance.text, language) for utterance in utterances]
        total = sum(map(count_errors, said, heard), ErrorCounts())
        same = sum(
            a == normalize(b, language) for a, b in zip(heard, results["sepwer"], strict=True)
        )
        notes[name] = f"WER {100 * total.errors / total.words:.1f} %, {same} texts as sepwer's"
    print(Whisper(model, language=language).describe())
    show(f"A clip, of {len(audio)}", {name: s / len(audio) for name, s in seconds.items()}, notes)


if __name__ == "__main__":
    typer.run(main)
