"""Convolutive separation by PARAFAC (Nion, Mokios, Sidiropoulos and Potamianos, 2010)."""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple, get_args

import numpy as np

from sepwer.errors import require
from sepwer.separation.alignment import Profile, Strategy, align, reorder
from sepwer.separation.checks import check_choice, check_count, check_frame
from sepwer.separation.parafac.covariances import (
    Axes,
    block_weights,
    covariance,
    into_blocks,
    principal_axes,
)
from sepwer.separation.parafac.model import require_identifiable
from sepwer.separation.parafac.solvers import Solver, decompose
from sepwer.separation.parafac.unmixing import (
    Scaling,
    Unmixing,
    image_gains,
    received_power,
    unmix,
)
from sepwer.separation.pauses import around_pauses
from sepwer.separation.spatial import OVERLAP, filtered
from sepwer.types import Array


class Fit(NamedTuple):
    separated: Array  # (bins, sources, frames), not yet scaled
    mixing: Array  # (bins, mics, sources)
    axes: Axes


@dataclass(frozen=True, kw_only=True)
class Parafac:
    """Separate talkers by how their powers change, even when they outnumber the microphones."""

    solver: Solver = "sd"
    frame: float = 0.256  # seconds: the FFT, and so the separating filters
    block: int = 4  # frames in each covariance
    whitening: float = 0.75  # from 0, none, to 1, full
    weighting: float = 0.8  # from 0, blocks count by their power, to 1, all count alike
    profile: Profile = "dominance"
    strategy: Strategy = "iterative"
    unmixing: Unmixing = "auto"
    scaling: Scaling = "reference"

    def __post_init__(self) -> None:
        check_frame(self.frame)
        check_count("block", self.block, 1, 1000)
        for name, share in ("whitening", self.whitening), ("weighting", self.weighting):
            require(isinstance(share, Real) and 0 <= share <= 1, f"{name} must be from 0 to 1")
        check_choice("solver", self.solver, *get_args(Solver))
        check_choice("profile", self.profile, *get_args(Profile))
        check_choice("strategy", self.strategy, *get_args(Strategy))
        check_choice("unmixing", self.unmixing, *get_args(Unmixing))
        check_choice("scaling", self.scaling, *get_args(Scaling))

    check = staticmethod(require_identifiable)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        def images(spectra: Array) -> Array:
            self.check(mics=spectra.shape[1], n_sources=n_sources)
            hops = spectra.shape[-1] - (OVERLAP - 1)
            require_blocks(hops, n_sources + 1, frame=self.frame, block=self.block)
            separated, mixing, _ = self.fit(spectra, n_sources, rng)
            separated *= image_gains(mixing, self.scaling)
            return separated

        return around_pauses(images, audio, sample_rate=sample_rate, frame=self.frame)

    def fit(self, spectra: Array, n_sources: int, rng: np.random.Generator) -> Fit:
        """Fit, unmix and align `(bins, mics, frames)`."""
        axes = principal_axes(covariance(spectra), n_sources=n_sources, whitening=self.whitening)
        blocks = into_blocks(filtered(axes.forward, spectra), self.block)
        covariances = covariance(blocks)
        weighted = covariances * block_weights(covariances, self.weighting)
        steering = decompose(weighted, n_sources, solver=self.solver, rng=rng).mT
        separated = unmix(blocks, steering, self.unmixing)[..., : spectra.shape[-1]]
        mixing = axes.back @ steering.mT
        power = received_power(separated, mixing)
        order = align(power, profile=self.profile, strategy=self.strategy)
        return Fit(reorder(separated, order), reorder(mixing.mT, order).mT, axes)


def require_blocks(hops: int, count: int, *, frame: float, block: int) -> None:
    """Refuse a clip with too few blocks to tell talkers apart by how their powers change."""
    require(
        hops >= count * block,
        f"the clip is too short for PARAFAC, which needs {count} blocks here: "
        f"{count * block * frame / OVERLAP:.2f} s, or a shorter frame or block",
    )
