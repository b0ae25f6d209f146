"""Word errors, diarization errors and signal metrics."""

from sepwer.metrics.bss import BssEval, BssScores, bss_eval
from sepwer.metrics.diarization import DiarizationErrors, diarization_errors
from sepwer.metrics.meetings import COLLAR, cp_errors, orc_errors
from sepwer.metrics.signal import delay, psnr, si_sdr
from sepwer.metrics.text import NORMALIZER, is_looping, normalize
from sepwer.metrics.words import ErrorCounts, count_errors, pair_by_words

__all__ = [
    "COLLAR",
    "NORMALIZER",
    "BssEval",
    "BssScores",
    "DiarizationErrors",
    "ErrorCounts",
    "bss_eval",
    "count_errors",
    "cp_errors",
    "delay",
    "diarization_errors",
    "is_looping",
    "normalize",
    "orc_errors",
    "pair_by_words",
    "psnr",
    "si_sdr",
]
