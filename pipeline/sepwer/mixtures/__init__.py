"""Recorded scenes: manifests of mixtures, exports, and outside systems' estimates."""

from sepwer.mixtures.estimates import Estimates
from sepwer.mixtures.export import write_mixtures
from sepwer.mixtures.manifest import read_mixtures
from sepwer.mixtures.scene import RecordedScene

__all__ = ["Estimates", "RecordedScene", "read_mixtures", "write_mixtures"]
