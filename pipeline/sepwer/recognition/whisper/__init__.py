"""Whisper: sepwer's own engine, and openai-whisper as the reference."""

from sepwer.recognition.whisper.recognizer import Whisper

__all__ = ["Whisper"]
