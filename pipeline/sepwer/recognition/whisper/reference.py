"""openai-whisper itself, as the engine that sepwer's is measured against."""

from collections.abc import Sequence

import numpy as np
import whisper

from sepwer.errors import SepwerError, explain, require
from sepwer.recognition.whisper.checkpoint import Checkpoint
from sepwer.recognition.whisper.generation import Generation
from sepwer.recognition.whisper.transcriber import Decode
from sepwer.recognition.whisper.vocabulary import openai_tokenizer
from sepwer.types import Array


def load_reference(
    checkpoint: Checkpoint, generation: Generation, *, language: str, device: str
) -> Decode:
    openai_tokenizer(checkpoint)  # refuses other tokens than OpenAI's
    lacking = ", ".join(generation.penalties)
    require(not lacking, f"model {checkpoint.name} sets {lacking}, which openai-whisper lacks")
    model = whisper.Whisper(whisper.ModelDimensions(**checkpoint.dimensions))
    try:
        model.load_state_dict(checkpoint.tensors())
    except RuntimeError as error:
        reason = explain(error)
        raise SepwerError(f"openai-whisper cannot load {checkpoint.name} ({reason})") from None
    model.to(device).eval()

    def decode_one(clip: Array, limit: int) -> list[int]:
        padded = whisper.pad_or_trim(clip.astype(np.float32))
        features = whisper.log_mel_spectrogram(padded, model.dims.n_mels, device=device)
        options = whisper.DecodingOptions(
            language=language,
            without_timestamps=True,
            sample_len=limit,
            suppress_tokens=[*generation.banned],
            suppress_blank=bool(generation.banned_first),
            fp16=False,
        )
        return list(whisper.decode(model, features, options).tokens)

    def decode(clips: Sequence[Array], limits: Sequence[int]) -> list[list[int]]:
        return list(map(decode_one, clips, limits))

    return decode
