import io
import shutil

import numpy as np
import pytest
import scipy.signal
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from made_up_runs import RATES, fail, hiss, make_run
from sepwer.audio import read_audio
from sepwer.cli.report import report
from sepwer.metrics import count_errors
from sepwer.paths import EMBEDDED
from sepwer.reporting import media, write_run
from sepwer.reporting.examples import align, choose_examples
from sepwer.reporting.findings import find
from sepwer.results.columns import tidy
from sepwer.store import Store

SCRIPT = "<script>document.title='run'</script>"
sentences = st.lists(st.sampled_from("abc"), max_size=8).map(" ".join)


@given(sentences, sentences)
def test_marked_words_are_the_counted_ones(reference, hypothesis):
    words, counts = align(reference, hypothesis), count_errors(reference, hypothesis)
    kinds = [word.kind for word in words]
    marked = [kinds.count(kind) for kind in ("substitute", "delete", "insert")]
    assert marked == [counts.substitutions, counts.deletions, counts.insertions]
    assert [word.heard for word in words if word.heard] == hypothesis.split()


def test_the_worst_and_typical_scenes_are_chosen():
    rows = make_run(scenes=9)[0].assign(words=50)
    rows.loc[rows["method"] == "good", "substitutions"] = np.repeat(np.arange(9), 2)
    rows.loc[rows["method"] == "poor", "substitutions"] = 30
    examples = choose_examples(tidy(rows), find(tidy(rows)))
    assert [each.rows["draw"].iloc[0] for each in examples] == ["d008", "d004", "d007", "d005"]


def test_a_tone_is_kept_and_pictured_at_its_pitch_and_time():
    tone = 0.01 * np.sin(2 * np.pi * 2000 * np.arange(16000) / 16000)
    clip = media.pack_clips(["tone"], lambda clip: np.pad(tone, (0, 16000)))["tone"]
    kept = soundfile.read(io.BytesIO(clip.flac))[0]
    np.testing.assert_allclose(kept[:16000], 100 * tone, atol=1e-3)
    picture = np.asarray(Image.open(io.BytesIO(clip.picture)).convert("L"))
    height, width = picture.shape
    assert picture[:, width // 4].argmax() == pytest.approx(0.75 * height, abs=1.5)
    assert picture[:, 3 * width // 4].max() < 10


def test_the_picture_is_scipys_spectrogram():
    speech = read_audio(next(EMBEDDED.rglob("john-1-0000.flac")))[0][0, : 560 * 160]
    clip = media.pack_clips(["speech"], lambda clip: speech)["speech"]
    picture = np.asarray(Image.open(io.BytesIO(clip.picture)).convert("L"))
    spectra = abs(scipy.signal.stft(speech, nperseg=400, noverlap=240)[2])[:0:-1, :560]
    level = 20 * np.log10(np.maximum(spectra / spectra.max(), 1e-3))
    expected = level.reshape(100, 2, 560).mean(axis=1)
    assert np.corrcoef(picture.ravel(), expected.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("samples", [1, 399, 600])
def test_the_shortest_clips_are_pictured(samples):
    assert media.pack_clips(["a"], lambda clip: np.ones(samples))["a"].picture


def test_reruns_and_reports_draw_no_spectrogram_again(tmp_path, monkeypatch):
    run, store = make_run(scenes=1), Store.at(tmp_path / "store")
    write_run(tmp_path / "first", *run, load_clip=hiss, store=store)
    page = (tmp_path / "first" / "report.html").read_bytes()
    monkeypatch.delattr(media, "spectrogram")
    write_run(tmp_path / "second", *run, load_clip=hiss, store=store)
    assert (tmp_path / "second" / "report.html").read_bytes() == page
    report([tmp_path / "first"], out=tmp_path / "again")
    pictures = (tmp_path / "again" / "report.html").read_bytes().count(b"image/jpeg")
    assert pictures == page.count(b"image/jpeg") > 0


def test_long_noisy_recordings_fit_in_20_mb(tmp_path):
    rows, description = make_run(scenes=5, rates=RATES | dict.fromkeys("abcd", 0.5))
    rows["hypothesis_normalized"] = "on and " * 2000
    write_run(tmp_path, rows, description, load_clip=lambda clip: hiss(clip, seconds=60))
    assert 5e6 < (tmp_path / "report.html").stat().st_size < 20e6


@pytest.mark.parametrize("missing", [["sdr", "sir", "sar"], ["words"], ["sdr", "sir", "words"]])
def test_a_page_is_written_without_references_words_or_audio(tmp_path, missing):
    rows, description = make_run(scenes=1, recognizer="" if "words" in missing else "base.en")
    write_run(tmp_path, rows.assign(**dict.fromkeys(missing)), description, load_clip={}.get)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<h2>Results" in page and "<audio" not in page


def test_in_a_browser(tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    rows, description = make_run(scenes=8, rates=RATES | {SCRIPT: 0.5}, rt60s=(0.2, 0.4))
    fail(rows, "poor", "d001-0.2")
    rows.loc[rows["method"] == SCRIPT, ["hypothesis", "hypothesis_normalized"]] = SCRIPT
    rows.loc[rows["method"] == SCRIPT, "looping"] = True
    write_run(tmp_path, rows, description, load_clip=hiss)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(offline=True)
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        assert page.inner_text("h1") == "good wins in all 2 comparisons"
        text = page.inner_text("body")
        for expected in (SCRIPT, "Failed scenes (1)", "LinAlgError", "Looping transcripts (16)"):
            assert expected in text
        assert page.locator("script").count() == 0
        assert page.locator("article").count() == 4
        assert page.locator("article .substitute").count() > 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        player = page.locator("audio").first
        assert (
            player.evaluate("async a => { a.muted = true; await a.play(); return a.duration }") == 1
        )
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert len([url for url in requests if not url.startswith("data:")]) == 1
        assert not complaints
