"""Recorded scenes: manifests of mixtures, exports, and outside systems' estimates."""

from sepwer.mixtures.estimates import Estimates
from sepwer.mixtures.export import write_mixtures
from sepwer.mixtures.manifest import RecordedScene, read_mixtures

__all__ = ["Estimates", "RecordedScene", "read_mixtures", "write_mixtures"]
