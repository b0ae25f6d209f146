"""Following the mixing matrices from block to block, by recursive least squares."""

from collections import deque

import numpy as np
from scipy.ndimage import uniform_filter1d

from sepwer.separation.alignment import assign, reorder
from sepwer.separation.parafac.batch import Parafac
from sepwer.separation.parafac.covariances import (
    Axes,
    block_weights,
    covariance,
    into_blocks,
    principal_axes,
)
from sepwer.separation.parafac.diagonalisation import simultaneous_diagonalisation
from sepwer.separation.parafac.model import TINY, fit_powers, flatten, loaded, misfit, unit
from sepwer.separation.parafac.unmixing import image_gains, received_power, unmix
from sepwer.separation.pauses import Onset
from sepwer.separation.spatial import filtered, power
from sepwer.types import Array

# Ages count steps of n_sources + 1 blocks, the fewest that can be fitted.
REFIT_AGES = (1, 2, 4, 8)
RESTART_AGE = 2
AXES_EVERY = 8  # blocks: they change slowly, and cost more than all the rest
PROBES = 96  # frequencies at which a fresh fit challenges the tracked one
# Doubt adds up the challenger's lead plus a handicap for its few blocks. No block takes much off.
HANDICAP, MOST_RELIEF, MOST_DOUBT = 0.06, 0.04, 0.25
PAUSE = 0.05  # of the loudest output's power


class Tracker:
    """Separates one block of spectra at a time, from that block and those before it.

    Recursive least squares refines a fit, but is slow to leave a wrong one. So it starts from batch
    fits of the first few blocks, and starts again when the latest blocks tell another story.
    """

    def __init__(self, batch: Parafac, *, n_sources: int, forgetting: float) -> None:
        self.batch, self.n_sources, self.forgetting = batch, n_sources, forgetting
        self.step = n_sources + 1
        self.recent: deque[Array] = deque(maxlen=REFIT_AGES[-1] * self.step)
        self.is_onset = Onset(fewest=RESTART_AGE * self.step, most=REFIT_AGES[-1] * self.step)
        self.age = 0  # blocks since the start, or since the last move
        self.doubt = 0.0
        self.loudness = np.zeros(n_sources)  # of each output, over the last second or so
        self.mixing: Array | None = None  # (bins, mics, sources), with columns of unit length
        self.settled: list[Array] = []  # the last mixing that rested on many blocks, if any did

    def __call__(self, spectra: Array) -> Array:
        """`(bins, mics, frames)` -> the talkers' images `(bins, sources, frames)`."""
        if not spectra.any():  # digital silence teaches nothing, and makes nothing old
            return self._unseparated(spectra)
        if self.is_onset(spectra):  # all that has been fitted is room tone
            self.age, self.doubt, self.mixing = 0, 0.0, None
        self.recent.append(spectra)
        self.age += 1
        if self.mixing is not None and self.age > RESTART_AGE * self.step:
            self._watch_for_a_move(self.mixing)
        if self.age / self.step in REFIT_AGES:
            images = self._refit()
        elif self.mixing is not None:
            images = self._track(spectra, self.mixing)
        else:
            images = self._unseparated(spectra)
        self.loudness = 0.6 * self.loudness + power(images).sum(axis=(0, 2))
        return images

    def _unseparated(self, spectra: Array) -> Array:
        share = image_gains(spectra, self.batch.scaling).mT / self.n_sources
        return share.repeat(self.n_sources, axis=1)

    def _watch_for_a_move(self, mixing: Array) -> None:
        # Whoever moves leaks into every output. A quiet output is a pause, which a fresh fit would
        # take for one talker fewer.
        paused = self.loudness.min() < PAUSE * self.loudness.max()
        lead = -1 if paused else self._challenge(mixing)
        self.doubt = max(0, self.doubt + max(lead + HANDICAP, -MOST_RELIEF))
        if self.doubt > MOST_DOUBT:
            if self.age > REFIT_AGES[-2] * self.step:
                self.settled = [mixing]
            self.age, self.doubt = RESTART_AGE * self.step, 0.0

    def _refit(self) -> Array:
        """Begin the running sums afresh, from a batch fit of all the blocks since the start."""
        spectra = np.concatenate(list(self.recent)[-self.age :], axis=-1)
        rng = np.random.default_rng(0)  # unused by simultaneous diagonalisation
        separated, mixing, self.axes = self.batch.fit(spectra, self.n_sources, rng)
        self.total, self.count = covariance(spectra).astype(complex) * self.age, float(self.age)
        if self.mixing is not None:  # whoever has not moved keeps their output
            known = np.stack([mixing, self.mixing, *self.settled])
            steering = unit((self.axes.forward @ known).mT)
            likeness = power(steering[1:] @ steering[0].conj().mT).mean(axis=1)
            order = assign(np.sum(likeness**2, axis=0, keepdims=True))[0]
            separated, mixing = separated[:, order], mixing[..., order]
        self.mixing = unit(mixing.mT).mT
        self.f, self.g = self._sums(spectra, self.mixing)
        self.agreement = _agreement(separated, mixing)
        gains = image_gains(mixing, self.batch.scaling)
        images: Array = separated[..., -self.batch.block :] * gains
        return images

    def _track(self, spectra: Array, mixing: Array) -> Array:
        keep = self.forgetting
        self.total, self.count = keep * self.total + covariance(spectra), keep * self.count + 1
        if self.age % AXES_EVERY == 0:
            self.axes = self._axes(self.total)
        forward, back = self.axes
        f, g = self._sums(spectra, mixing)
        f, g = keep * self.f + f, keep * self.g + g
        # K = G^-1 F, then one power step on each of its rows, as a matrix in the fit's axes.
        rows = (np.linalg.inv(loaded(g, 1e-9)) @ f).view(complex)
        matrices = rows.reshape(*g.shape[:2], -1, spectra.shape[1])
        lifted = (forward @ mixing).mT @ forward.conj()
        steering = unit(np.matvec(matrices, lifted) @ forward.mT)
        steering = unit(steering + 1e-12)  # a frequency with no sound yet still needs a direction
        mixing = back @ steering.mT
        separated = unmix(filtered(forward, spectra)[:, None], steering, self.batch.unmixing)

        agreement = keep * self.agreement + _agreement(separated, mixing)
        order = assign(agreement)
        self.agreement = reorder(agreement.mT, order).mT
        self.f, self.g = reorder(f, order), reorder(reorder(g, order).mT, order)
        self.mixing = unit(reorder(mixing.mT, order)).mT
        return reorder(separated * image_gains(mixing, self.batch.scaling), order)

    def _axes(self, total: Array) -> Axes:
        return principal_axes(total, n_sources=self.n_sources, whitening=self.batch.whitening)

    def _sums(self, spectra: Array, mixing: Array) -> tuple[Array, Array]:
        """These blocks' F = sum c R, in pairs of reals, and G = sum c c'.

        R is taken at the microphones, because the axes change over time.
        """
        forward, block = self.axes.forward, self.batch.block
        fitted = covariance(into_blocks(filtered(forward, spectra), block))
        mean = np.vecdot(forward, forward @ self.total).real.sum(axis=1) / self.count
        weights = block_weights(fitted, self.batch.weighting, mean=mean[:, None])
        steering = (forward @ mixing).mT
        powers = fit_powers(flatten(fitted * weights), unit(steering))
        powers /= power(steering).sum(axis=-1)[:, None] + TINY
        observed = covariance(into_blocks(spectra, block)).reshape(*powers.shape[:2], -1)
        f = (powers * weights[..., 0]).mT @ observed.view(observed.real.dtype)
        return f, powers.mT @ powers

    def _challenge(self, mixing: Array) -> float:
        """From -1 to 1: how much better a fit of the last few blocks explains the newest one."""
        top = len(mixing) * 3 // 4
        probes = slice(len(mixing) // 32, top, max(1, top // PROBES))
        window = list(self.recent)[-RESTART_AGE * self.step - 1 :]
        spectra = np.concatenate([block[probes] for block in window], axis=-1)
        forward = self._axes(covariance(spectra)).forward
        fitted = covariance(into_blocks(forward @ spectra, self.batch.block))
        stack = flatten(fitted * block_weights(fitted, 0.5))
        stack = unit(stack.reshape(len(stack), -1)).reshape(stack.shape)
        fresh = simultaneous_diagonalisation(stack[:, :-1], self.n_sources)
        tracked = unit((forward @ mixing[probes]).mT)
        ours, theirs = (misfit(stack[:, -1:], each).sum() for each in (tracked, fresh))
        return float((ours - theirs) / (ours + theirs + TINY))


def _agreement(separated: Array, mixing: Array) -> Array:
    """`(bins, places, sources)`: how well each output's dominance follows the centroids near it."""
    received = received_power(separated, mixing)
    dominance = received / (received.sum(axis=1, keepdims=True) + TINY) - 1 / received.shape[1]
    centroids = uniform_filter1d(dominance, len(dominance) // 8 + 1, axis=0, mode="constant")
    agreement: Array = centroids @ dominance.mT
    return agreement
