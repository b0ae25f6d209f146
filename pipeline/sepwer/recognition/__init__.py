"""Speech recognisers."""

from sepwer.recognition.huggingface import HuggingFace
from sepwer.recognition.listening import is_silent
from sepwer.recognition.speech import hear, listen
from sepwer.recognition.whisper import Whisper

__all__ = ["HuggingFace", "Whisper", "hear", "is_silent", "listen"]
