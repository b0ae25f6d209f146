"""Transcribed speech: corpora of clean utterances."""

from sepwer.audio import duration
from sepwer.corpora.corpus import Corpus
from sepwer.corpora.download import fetch_corpus
from sepwer.corpora.loading import load_corpus

__all__ = ["Corpus", "duration", "fetch_corpus", "load_corpus"]
