"""The frequency-domain methods: against peers, known models and their own objectives."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nara_wpe.wpe import wpe_v8
from pyroomacoustics import bss
from ssspy.bss.cacgmm import CACGMM as PeerCACGMM
from ssspy.bss.iva import AuxLaplaceIVA

from sepwer.separation import kernels, spatial
from sepwer.separation.beamforming import mvdr
from sepwer.separation.convolutive import fastmnmf, ilrma
from sepwer.separation.convolutive.cacgmm import cacgmm, cluster, directions
from sepwer.separation.convolutive.iva import auxiva
from sepwer.separation.convolutive.tiss import tiss
from sepwer.separation.convolutive.wpe import wpe


def normal(rng, *shape):
    return (rng.standard_normal((*shape, 2)) @ [1, 1j]).astype(np.complex64)


def mix(mics, talkers, *, bins=24, frames=400, noise=0.03, spread=1.0, seed=0):
    """Spectra of sources whose loudness varies, and those sources' images at microphone 0."""
    rng = np.random.default_rng(seed)
    loudness = np.exp(spread * rng.uniform(-1, 1, (talkers, frames)))
    sources, steering = (
        normal(rng, bins, talkers, frames) * loudness,
        normal(rng, bins, mics, talkers),
    )
    spectra = steering @ sources + noise * normal(rng, bins, mics, frames)
    return spectra.astype(np.complex64), steering[:, 0, :, None] * sources


def snr(images, estimates):
    """Of the worst source, against the estimate that is nearest to it."""
    errors = np.sum(abs(images[:, :, None] - estimates[:, None]) ** 2, axis=(0, 3)).min(axis=1)
    return np.min(10 * np.log10(np.sum(abs(images) ** 2, axis=(0, 2)) / errors))


def started(spectra, count=None):
    white, whitener = spatial.whiten(spectra)
    return white, whitener, spatial.microphones(whitener)[:, :count]


def images_of(filters, white, spectra):
    return spatial.project_back(spatial.filtered(filters, white), spectra[:, 0])


def log_determinant(filters):
    return 2 * np.linalg.slogdet(filters)[1].mean()


def assert_never_rises(costs):
    assert np.diff(costs).max() < 1e-4
    assert costs[-1] < costs[0] - 0.01


@given(st.integers(1, 7), st.integers(1, 3), st.integers(20, 140))
def test_the_kernels_equal_their_formulas(size, count, frames):
    rng = np.random.default_rng(frames)
    x, filters = normal(rng, 3, size, frames), normal(rng, 3, count, size).astype(complex)
    weights = rng.uniform(0.1, 1, (3, count, frames)).astype(np.float32)
    expected = np.einsum("fkt,fit,fjt->fkij", weights, x, x.conj()) / frames
    packed = kernels.weighted_covariances(x, weights)
    np.testing.assert_allclose(kernels.unpack(packed), expected, atol=1e-5)
    np.testing.assert_allclose(kernels.output_power(filters, x), abs(filters @ x) ** 2, atol=1e-3)
    forms, determinants = kernels.quadratic_forms(packed, x)
    exact = np.einsum("fit,fkij,fjt->fkt", x.conj(), np.linalg.inv(expected), x).real
    np.testing.assert_allclose(forms, exact, rtol=1e-3)
    np.testing.assert_allclose(determinants, np.linalg.slogdet(expected)[1], atol=1e-3)


@pytest.mark.parametrize("model", ["laplace", "gauss"])
@pytest.mark.parametrize(("mics", "talkers"), [(2, 2), (3, 3), (5, 2)])
def test_auxiva_follows_pyroomacoustics_and_recovers_the_sources(mics, talkers, model):
    spectra, images = mix(mics, talkers)
    white, _, start = started(spectra, talkers)
    ours = images_of(auxiva(white, start, iterations=30, model=model), white, spectra)
    theirs = bss.auxiva(spectra.transpose(2, 0, 1).astype(complex), talkers, 30, model=model)
    assert snr(theirs.transpose(1, 2, 0), ours) > 35
    assert snr(images, ours) > 15


@pytest.mark.parametrize("model", ["laplace", "gauss"])
def test_auxivas_objective_never_worsens(model):
    white, _, filters = started(mix(3, 3)[0])
    costs = []
    for _ in range(15):
        power = np.mean(abs(filters @ white) ** 2, axis=0)
        contrast = np.log(power) if model == "gauss" else 2 * np.sqrt(power)
        costs.append(contrast.sum(axis=0).mean() - log_determinant(filters))
        filters = auxiva(white, filters, iterations=1, model=model)
    assert_never_rises(costs)


def itakura_saito(filters, white, variances):
    power = abs(filters @ white).swapaxes(0, 1) ** 2
    return (power / variances + np.log(variances)).sum(axis=0).mean() - log_determinant(filters)


def test_ilrma_never_worsens_and_separates_as_well_as_pyroomacoustics():
    spectra, images = mix(3, 3)
    white, _, start = started(spectra)
    costs = []
    for iterations in [*range(8), 20, 21, 50]:
        rng = np.random.default_rng(0)
        filters, model = ilrma.ilrma(white, start, iterations=iterations, rank=2, rng=rng)
        costs.append(itakura_saito(filters, white, model.variances() + ilrma.FLOOR))
    assert_never_rises(costs)
    np.random.seed(0)  # noqa: NPY002 - the peer takes no generator
    theirs = bss.ilrma(spectra.transpose(2, 0, 1).astype(complex), n_iter=50).transpose(1, 2, 0)
    assert snr(images, images_of(filters, white, spectra)) > max(15, snr(images, theirs) - 1)


def test_fastmnmf_never_worsens_and_separates_as_well_as_pyroomacoustics(rng):
    spectra, images = mix(3, 2)
    white, whitener, start = started(spectra, 2)
    filters = auxiva(white, start, iterations=20)
    model, costs = fastmnmf.start_from(filters, white, rank=2, rng=rng), []
    for _ in range(30):
        costs.append(itakura_saito(model.filters, white, model.variances() + fastmnmf.FLOOR))
        fastmnmf.fastmnmf(white, model, iterations=1)
    assert_never_rises(costs)
    ours = fastmnmf.wiener(white, whitener, model)
    assert snr(spectra[:, :1], ours.sum(axis=1, keepdims=True)) > 30
    np.random.seed(0)  # noqa: NPY002 - the peer takes no generator
    theirs = bss.fastmnmf2(spectra.transpose(2, 0, 1).astype(complex), 3, 50, 2).transpose(1, 2, 0)
    assert snr(images, ours[:, :2]) > max(15, snr(images, theirs) - 1)


@pytest.mark.parametrize("shared_over", [0, 2])
def test_cacgmms_likelihood_never_falls(shared_over, rng):
    units = directions(mix(3, 2, spread=3)[0])
    masks = rng.dirichlet([1, 1], (24, 400)).swapaxes(1, 2).astype(np.float32, order="C")
    fit = functools.partial(cacgmm, units, masks, shared_over=shared_over)
    assert_never_rises([-fit(iterations=count)[1] for count in range(1, 15)])


def test_cacgmm_finds_who_dominates_as_well_as_ssspy(rng):
    spectra, images = mix(4, 2, spread=3, noise=0.3)
    peer = PeerCACGMM(2, record_loss=False, rng=rng)
    peer(spectra.swapaxes(0, 1).astype(complex), n_iter=40)

    def accuracy(masks):
        agreement = np.mean(masks.argmax(axis=1) == abs(images).argmax(axis=1))
        return max(agreement, 1 - agreement)

    ours = accuracy(cluster(spectra, 2, iterations=40, rng=rng))
    assert ours > max(0.8, accuracy(peer.posterior.swapaxes(0, 1)) - 0.01)


def test_mvdr_keeps_its_talker_and_cancels_the_other(rng):
    wanted, other = normal(rng, 2, 5, 1, 4, 1).astype(complex)
    interference = other @ spatial.hermitian(other) + 1e-4 * np.eye(4)
    filters = mvdr(wanted @ spatial.hermitian(wanted), interference, np.eye(4)[[2] * 5])
    np.testing.assert_allclose(filters @ wanted[:, 0], wanted[:, :, 2], rtol=1e-6)
    assert abs(filters @ other[:, 0]).max() < 1e-3


def echoing(spectra, rng):
    """Spectra after a known multichannel autoregression, at lags 2 and 3."""
    bins, mics, frames = spectra.shape
    feedback, observed = 0.22 / mics**0.5 * normal(rng, 2, bins, mics, mics), spectra.copy()
    for t in range(3, frames):
        for lag, matrices in enumerate(feedback, 2):
            observed[..., t] += (matrices @ observed[..., t - lag, None])[..., 0]
    return observed


def test_wpe_equals_nara_wpe_and_removes_a_known_echo(rng, monkeypatch):
    monkeypatch.setattr("sepwer.separation.convolutive.wpe._FLOOR", 0)  # nara_wpe has next to none
    dry, _ = mix(3, 3, frames=1000, spread=0.5, noise=0.5)
    observed = echoing(dry, rng)
    ours = wpe(observed, taps=2, delay=2, iterations=3)
    assert snr(wpe_v8(observed.astype(complex), taps=2, delay=2, iterations=3), ours) > 50
    assert snr(dry, ours) > 18 > 8 > snr(dry, observed)


def test_wpes_objective_never_worsens(rng):
    observed = echoing(mix(3, 3, spread=0.5, noise=0.5)[0], rng)
    estimates = (wpe(observed, taps=3, delay=2, iterations=count) for count in range(6))
    assert_never_rises([np.log(np.mean(abs(x) ** 2, axis=1)).mean() for x in estimates])


def test_wpe_leaves_a_short_clip_alive(rng):
    short = normal(rng, 10, 6, 35)
    assert snr(short, wpe(short, taps=10, delay=2, iterations=3)) > 5


def test_tiss_without_taps_is_ssspys_source_steering():
    spectra, _ = mix(3, 3)
    white, _ = spatial.whiten(spectra)
    ours = spatial.project_back(
        tiss(white, taps=0, delay=1, iterations=9, model="laplace"), spectra[:, 0]
    )
    peer = AuxLaplaceIVA(spatial_algorithm="ISS", scale_restoration=False, record_loss=False)
    theirs = peer(white.swapaxes(0, 1).astype(complex), n_iter=9).swapaxes(0, 1)
    assert snr(spatial.project_back(theirs, spectra[:, 0]), ours) > 25


def test_tiss_never_worsens_and_undoes_both_mixing_and_echo(rng):
    dry, images = mix(2, 2, frames=1000, noise=0.01)
    white, _ = spatial.whiten(echoing(dry, rng))
    padded = np.pad(white, [(0, 0), (0, 0), (3, 0)])
    regressors = np.concatenate([white, padded[..., 1:-2], padded[..., :-3]], axis=1)
    costs = []
    for iterations in [*range(8), 30]:
        sources = tiss(white, taps=2, delay=2, iterations=iterations, model="gauss")
        demixing = (sources @ np.linalg.pinv(regressors))[..., :2]
        contrast = np.log(np.mean(abs(sources) ** 2, axis=0)).sum(axis=0).mean()
        costs.append(contrast - log_determinant(demixing))
    assert_never_rises(costs)
    assert snr(images, spatial.project_back(sources, dry[:, 0])) > 15


def test_picking_never_keeps_one_talker_twice(rng):
    _, images = mix(1, 2, spread=2)
    first, second = (images[:, k] / np.linalg.norm(images[:, k]) for k in range(2))
    hiss = normal(rng, *first.shape) / 2000
    outputs = np.stack([0.8 * first + hiss, hiss, first, 0.5 * second], axis=1)
    assert spatial.pick_talkers(outputs, 2) == [2, 3]
