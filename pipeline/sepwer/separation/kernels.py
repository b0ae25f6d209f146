"""Compiled loops over the small matrices of each frequency bin.

A Hermitian M x M matrix is packed as M * M reals: the real parts on and below the diagonal, the
imaginary parts of the lower triangle above it. A bin's frames stay in the cache, with real and
imaginary parts apart so that the loops over them become vector instructions.

All of them live in this one file because numba's cache does not notice edits to other files.
"""

import numpy as np

from sepwer.compiled import compiled
from sepwer.types import Array

LOADING = 1e-6  # of the mean diagonal: just above the rounding of float32 sums


def unpack(packed: Array) -> Array:
    """`(..., M * M)` reals as Hermitian `(..., M, M)`."""
    size = round(packed.shape[-1] ** 0.5)
    square = packed.reshape(*packed.shape[:-1], size, size).astype(float)
    lower = np.tril(square, -1) + 1j * np.tril(square.swapaxes(-1, -2), -1)
    return np.asarray(lower + lower.conj().swapaxes(-1, -2) + square * np.eye(size))


@compiled
def weighted_covariances(spectra: Array, weights: Array) -> Array:
    """The mean over frames of weight * x x^H, packed: `(bins, K, M * M)`.

    `weights` is float32 `(bins, K, frames)`, or `(1, K, frames)` to serve every bin.
    """
    bins, size, frames = spectra.shape
    count = weights.shape[1]
    covariances = np.empty((bins, count, size * size), np.float32)
    re, im, weight = _rows(size, frames), _rows(size, frames), _rows(count, frames)
    product = _rows(2, frames)
    for f in range(bins):
        _split(spectra[f], re, im)
        if f < len(weights):
            for k in range(count):
                for t in range(frames):
                    weight[k, t] = weights[f, k, t] / np.float32(frames)
        for i in range(size):
            for j in range(i + 1):
                for t in range(re.shape[1]):
                    product[0, t] = re[i, t] * re[j, t] + im[i, t] * im[j, t]
                    product[1, t] = im[i, t] * re[j, t] - re[i, t] * im[j, t]
                for k in range(count):
                    real = imaginary = np.float32(0)
                    for t in range(re.shape[1]):
                        real += weight[k, t] * product[0, t]
                        imaginary += weight[k, t] * product[1, t]
                    covariances[f, k, j * size + i] = imaginary
                    covariances[f, k, i * size + j] = real
    return covariances


@compiled
def output_power(filters: Array, spectra: Array) -> Array:
    """|W x|^2 for `(bins, K, M)` filters: float32 `(bins, K, frames)`."""
    bins, size, frames = spectra.shape
    power = np.empty((bins, filters.shape[1], frames), np.float32)
    re, im, output = _rows(size, frames), _rows(size, frames), _rows(2, frames)
    for f in range(bins):
        _split(spectra[f], re, im)
        for k in range(filters.shape[1]):
            output[:] = 0
            for i in range(size):
                a, b = np.float32(filters[f, k, i].real), np.float32(filters[f, k, i].imag)
                for t in range(re.shape[1]):
                    output[0, t] += a * re[i, t] - b * im[i, t]
                    output[1, t] += a * im[i, t] + b * re[i, t]
            for t in range(frames):
                power[f, k, t] = output[0, t] ** 2 + output[1, t] ** 2
    return power


@compiled
def quadratic_forms(covariances: Array, spectra: Array) -> tuple[Array, Array]:
    """x^H V^-1 x `(bins, K, frames)` and log det V `(bins, K)`, for packed V."""
    bins, size, frames = spectra.shape
    count = covariances.shape[1]
    forms = np.empty((bins, count, frames), np.float32)
    log_determinants = np.zeros((bins, count), np.float32)
    re, im, sums = _rows(size, frames), _rows(size, frames), _rows(count, frames)
    lower = np.empty((size, size), np.complex128)
    inverse = np.empty((count, size, size), np.complex128)
    for f in range(bins):
        _split(spectra[f], re, im)
        inverse[:] = 0
        for k in range(count):
            _cholesky(covariances[f, k], lower)
            for j in range(size):
                log_determinants[f, k] -= 2 * np.log(lower[j, j].real)
                inverse[k, j, j] = 1
                _solve(lower, inverse[k, j])
        sums[:] = 0
        for i in range(size):
            for j in range(i + 1):
                for k in range(count):
                    entry = inverse[k, j, i] * (1 if i == j else 2)
                    a, b = np.float32(entry.real), np.float32(entry.imag)
                    for t in range(re.shape[1]):
                        real = re[i, t] * re[j, t] + im[i, t] * im[j, t]
                        sums[k, t] += a * real + b * (im[i, t] * re[j, t] - re[i, t] * im[j, t])
        for k in range(count):
            for t in range(frames):
                forms[f, k, t] = sums[k, t]
    return forms, log_determinants


@compiled
def source_steering(sources: Array, past: Array, weights: Array, delay: int, taps: int) -> None:
    """One sweep of rank-one updates of the `(bins, K, frames)` sources, in place.

    Each source, and then each delayed channel of `past`, is taken out of all the sources as far
    as the `(K, frames)` weights advise (Scheibler and Ono, 2020; Nakashima et al., 2021).
    """
    bins, count, frames = sources.shape
    re, im, weight = _rows(count, frames), _rows(count, frames), _rows(count, frames)
    steer_re, steer_im = _rows(1, frames), _rows(1, frames)
    for k in range(count):
        for t in range(frames):
            weight[k, t] = weights[k, t] / np.float32(frames)
    for f in range(bins):
        _split(sources[f], re, im)
        for k in range(count):
            for t in range(frames):
                steer_re[0, t], steer_im[0, t] = re[k, t], im[k, t]
            _steer(re, im, weight, steer_re[0], steer_im[0], k)
        for lag in range(delay, min(delay + taps, frames)):
            steer_re[0, :lag] = steer_im[0, :lag] = 0
            for i in range(past.shape[1]):
                _split(past[f, i : i + 1, : frames - lag], steer_re[:, lag:], steer_im[:, lag:])
                _steer(re, im, weight, steer_re[0], steer_im[0], -1)
        for k in range(count):
            for t in range(frames):
                sources[f, k, t] = complex(re[k, t], im[k, t])


@compiled
def _steer(re: Array, im: Array, weight: Array, z_re: Array, z_im: Array, own: int) -> None:
    """Take from each source its weighted projection on z; source `own`, which is z, is scaled."""
    for k in range(len(re)):
        a = b = energy = np.float32(0)
        for t in range(len(z_re)):
            a += weight[k, t] * (re[k, t] * z_re[t] + im[k, t] * z_im[t])
            b += weight[k, t] * (im[k, t] * z_re[t] - re[k, t] * z_im[t])
            energy += weight[k, t] * (z_re[t] * z_re[t] + z_im[t] * z_im[t])
        energy += np.float32(LOADING)
        a, b = a / energy, b / energy
        if k == own:
            a, b = np.float32(1) - np.float32(1) / np.sqrt(energy), np.float32(0)
        for t in range(len(z_re)):
            re[k, t] -= a * z_re[t] - b * z_im[t]
            im[k, t] -= a * z_im[t] + b * z_re[t]


@compiled
def _rows(count: int, frames: int) -> Array:
    """Scratch rows, padded with zeros so that vector loops over them have no slow remainder."""
    return np.zeros((count, -(-frames // 64) * 64), np.float32)


@compiled
def _split(spectra: Array, re: Array, im: Array) -> None:
    for i in range(spectra.shape[0]):
        for t in range(spectra.shape[1]):
            re[i, t] = spectra[i, t].real
            im[i, t] = spectra[i, t].imag


@compiled
def iterative_projection(filters: Array, covariances: Array) -> None:
    """Update each row of the `(bins, K, M)` filters in turn (Ono, 2011), for whitened spectra.

    `covariances` is `(bins, K, M * M)`. With K < M the background is taken to be uncorrelated
    with the sources (Scheibler and Ono, 2019), which after whitening makes it orthogonal.
    """
    bins, count, size = filters.shape
    lower = np.empty((size, size), np.complex128)
    basis = np.empty((count, size), np.complex128)
    row = np.empty(size, np.complex128)
    for f in range(bins):
        for k in range(count):
            # The steering vector: what the other rows leave of this one, by Gram-Schmidt.
            for n in range(count):
                for i in range(size):
                    basis[n, i] = filters[f, (k + 1 + n) % count, i].conjugate()
                _orthonormalize(basis, n)
            _cholesky(covariances[f, k], lower)
            for i in range(size):
                row[i] = basis[count - 1, i]
            scale = 1 / np.sqrt(_solve(lower, row))
            for i in range(size):
                filters[f, k, i] = row[i].conjugate() * scale


@compiled
def _orthonormalize(basis: Array, n: int) -> None:
    size = basis.shape[1]
    for m in range(n):
        overlap = 0j
        for i in range(size):
            overlap += basis[m, i].conjugate() * basis[n, i]
        for i in range(size):
            basis[n, i] -= overlap * basis[m, i]
    energy = 1e-100
    for i in range(size):
        energy += basis[n, i].real ** 2 + basis[n, i].imag ** 2
    scale = 1 / np.sqrt(energy)
    for i in range(size):
        basis[n, i] *= scale


@compiled
def _cholesky(packed: Array, lower: Array) -> None:
    """Factor a packed matrix, loaded to stay definite. The diagonal holds its reciprocals."""
    size = len(lower)
    loading = 1e-12
    for i in range(size):
        loading += LOADING / size * packed[i * size + i]
    for i in range(size):
        remainder = packed[i * size + i] + loading
        for j in range(i):
            entry = complex(np.float64(packed[i * size + j]), np.float64(packed[j * size + i]))
            for m in range(j):
                entry -= lower[i, m] * lower[j, m].conjugate()
            entry *= lower[j, j].real
            lower[i, j] = entry
            remainder -= entry.real**2 + entry.imag**2
        lower[i, i] = 1 / np.sqrt(max(remainder, loading))


@compiled
def _solve(lower: Array, vector: Array) -> float:
    """Replace a by V^-1 a, and return a^H V^-1 a."""
    size, form = len(vector), 1e-100
    for i in range(size):
        entry = vector[i]
        for m in range(i):
            entry -= lower[i, m] * vector[m]
        vector[i] = entry * lower[i, i].real
        form += vector[i].real ** 2 + vector[i].imag ** 2
    for i in range(size - 1, -1, -1):
        entry = vector[i]
        for m in range(i + 1, size):
            entry -= lower[m, i].conjugate() * vector[m]
        vector[i] = entry * lower[i, i].real
    return form
