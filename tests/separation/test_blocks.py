"""Long recordings go through WPE and fixed filters a block at a time."""

import tracemalloc

import numpy as np
import pytest

from sepwer import WPE, AuxIVA, Circle, Meeting, draw_scenes, load_corpus
from sepwer.separation import blocks

RATE = 16_000


@pytest.fixture(scope="module")
def audio():
    setting = Meeting(seconds=40, overlap=0.3, rt60=0.25, angle=90, array=Circle(mics=3))
    return draw_scenes(load_corpus(), setting, talkers=2, count=1)[0].render().observed


@pytest.mark.parametrize("seed", range(5))
def test_blocks_join_without_a_trace(seed, monkeypatch):
    monkeypatch.setattr(blocks, "_LONG", 1)
    rng = np.random.default_rng(seed)
    audio = rng.standard_normal((2, rng.integers(RATE, 5 * RATE)))
    frame = rng.choice([0.008, 0.064, 0.256])
    swapped = blocks.in_blocks(lambda x: x[:, ::-1], audio, sample_rate=RATE, frame=frame)
    np.testing.assert_allclose(swapped, audio[::-1], atol=1e-4)


@pytest.mark.parametrize("method", [WPE(), AuxIVA(iterations=20), AuxIVA(full_rank=True)], ids=repr)
def test_blocks_give_nearly_the_same_in_much_less_memory(method, audio, rng, monkeypatch):
    def run():
        options = {} if method == WPE() else {"n_sources": 2, "rng": rng}
        tracemalloc.start()
        outputs = method(audio, sample_rate=RATE, **options)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return outputs, peak

    whole, most = run()
    monkeypatch.setattr(blocks, "_LONG", 10)
    monkeypatch.setattr(blocks, "_SAMPLED_FRAMES", 450)
    joined, less = run()
    assert less < 0.7 * most
    assert np.sum((joined - whole) ** 2) < 0.03 * np.sum(whole**2)
