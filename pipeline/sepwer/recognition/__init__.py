"""Speech recognisers."""

from sepwer.recognition.huggingface import HuggingFace
from sepwer.recognition.listening import is_silent, listen
from sepwer.recognition.whisper import Whisper

__all__ = ["HuggingFace", "Whisper", "is_silent", "listen"]
