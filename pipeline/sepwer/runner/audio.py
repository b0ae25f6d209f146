"""One scene's audio in one worker: made only when a stage needs it, and kept in the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sepwer.store import Store
from sepwer.types import Array, Mixture, Scene


class LostClipError(Exception):
    """A stored record names audio that has since been pruned or damaged."""


@dataclass
class SceneAudio:
    scene: Scene
    store: Store
    _clips: dict[str, Array] = field(default_factory=dict)

    @cached_property
    def mixture(self) -> Mixture:
        return self.scene.render()

    def at_mics(self, kept: list[int]) -> Mixture:
        """The mixture as if the array had only these microphones."""
        mixture, images = self.mixture, self.mixture.images
        if len(kept) == len(mixture.observed):
            return mixture
        if images is not None and images.shape[1] == len(mixture.observed):
            images = images[:, kept]
        elif kept[0]:
            images = None
        early = None if kept[0] else mixture.early  # which is that of the first microphone
        return replace(mixture, observed=mixture.observed[kept], images=images, early=early)

    def forget_mixture(self) -> None:
        """Only mono clips wait for a batch of recognition."""
        self.__dict__.pop("mixture", None)

    def keep(self, clips: Sequence[Array] | Array) -> list[str]:
        keys = [self.store.put_clip(clip) for clip in clips]
        self._clips.update(zip(keys, clips, strict=True))
        return keys

    def clip(self, key: str) -> Array:
        audio = self._clips[key] if key in self._clips else self.store.get_clip(key)
        if audio is None:
            raise LostClipError
        return audio
