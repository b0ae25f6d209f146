"""Checkpoints as people have them, made from Whisper tiny and held to transformers' text."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from sepwer import HuggingFace, SepwerError, Whisper, load_corpus
from sepwer.results.folder import same_recognizer


def saved(folder, source, change):
    source = Whisper(source, window="full").checkpoint.folder
    model = WhisperForConditionalGeneration.from_pretrained(source)
    processor = WhisperProcessor.from_pretrained(source)
    with torch.no_grad():
        change(model, processor.tokenizer)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def by_transformers(folder, clip, **options):
    model = WhisperForConditionalGeneration.from_pretrained(folder)
    processor = WhisperProcessor.from_pretrained(folder)
    features = processor(clip, sampling_rate=16_000, return_tensors="pt").input_features
    tokens = model.generate(features, max_new_tokens=46, **options)  # the limit for 2.5 s
    return " ".join(processor.decode(tokens[0], skip_special_tokens=True).split())


def add_token(model, tokenizer):
    """A new word, which takes the place of " the"."""
    tokenizer.add_tokens([" thee-thee"])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    old = tokenizer.encode(" the", add_special_tokens=False)[0]
    model.proj_out.weight[-1] = model.proj_out.weight[old]
    model.generation_config.suppress_tokens.append(old)


def distil(model, tokenizer):
    del model.model.decoder.layers[2]
    model.config.decoder_layers -= 1


def penalise(model, tokenizer):
    model.generation_config.no_repeat_ngram_size = 1
    model.generation_config.repetition_penalty = 1.5
    model.generation_config.bad_words_ids = [tokenizer.encode(" the", add_special_tokens=False)]


@pytest.mark.parametrize(
    ("source", "change"),
    [("tiny.en", add_token), ("tiny", add_token), ("tiny.en", distil), ("tiny.en", penalise)],
)
def test_changed_checkpoints_give_transformers_text(tmp_path, clips, source, change):
    folder = saved(tmp_path, source, change)
    text = Whisper(folder, window="full").load()([clips[1]])[0]
    assert text == by_transformers(
        folder, clips[1], **{"language": "en"} if source == "tiny" else {}
    )
    assert text != Whisper(source, window="full").load()([clips[1]])[0]
    if change is add_token:
        assert "thee-thee" in text
        with pytest.raises(SepwerError, match="other tokens than OpenAI's"):
            Whisper(folder, engine="openai").load()
        (tmp_path / "tokenizer.json").unlink()
        with pytest.raises(SepwerError, match="its own tokeniser"):
            Whisper(folder).prepare()


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny.checkpoint.folder, tmp_path / "copy")


def edit(file, change):
    content = json.loads(file.read_bytes())
    change(content)
    file.write_text(json.dumps(content))


def test_a_retokenised_checkpoint_writes_its_own_tokens(tiny, copy, clips):
    def swap(tokenizer):
        vocabulary = tokenizer["model"]["vocab"]
        vocabulary["Ġthe"], vocabulary["Ġcat"] = vocabulary["Ġcat"], vocabulary["Ġthe"]

    edit(copy / "tokenizer.json", swap)
    swapped, usual = Whisper(str(copy), window="full"), tiny.load()(clips[:1])[0]
    assert swapped.load()(clips[:1]) == [usual.replace(" the ", " cat ")] != [usual]
    assert not same_recognizer(swapped.describe(), tiny.describe())


def test_identity_is_tensors_and_settings_however_they_are_saved(tiny, copy):
    tensors = load_file(copy / "model.safetensors")
    tensors["proj_out.weight"] = tensors["model.decoder.embed_tokens.weight"]
    torch.save(tensors, copy / "pytorch_model.bin")
    for name in ("model.safetensors", "tokenizer.json"):  # vocab.json and merges.txt remain
        (copy / name).unlink()
    for stray in ("trainer_state.json", "notes.txt", "pytorch_model_old.bin"):
        (copy / stray).write_text("{}")
    moved = Whisper(str(copy), window="full")
    assert moved.fingerprint == tiny.fingerprint
    assert same_recognizer(moved.describe(), tiny.describe())
    assert moved.describe()["revision"] is None and len(tiny.describe()["revision"]) == 40

    edit(copy / "generation_config.json", lambda settings: settings.update(suppress_tokens=[]))
    moved.prepare()
    assert not same_recognizer(moved.describe(), tiny.describe())


def test_other_models_are_known_in_the_same_way(tiny, copy):
    original = HuggingFace(tiny.checkpoint.folder)
    torch.save(load_file(copy / "model.safetensors"), copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    (copy / "all_results.json").write_text("{}")
    assert HuggingFace(copy).fingerprint == original.fingerprint
    edit(copy / "preprocessor_config.json", lambda settings: settings.update(hop_length=80))
    assert HuggingFace(copy).fingerprint != original.fingerprint


def test_settings_that_contradict_the_tokeniser_are_refused(copy):
    edit(copy / "generation_config.json", lambda s: s.update(no_timestamps_token_id=50363))
    with pytest.raises(SepwerError, match="does not fit its tokeniser"):
        Whisper(str(copy)).prepare()


def test_a_card_that_says_english_only_is_believed(tmp_path):
    folder = shutil.copytree(Whisper("tiny", window="full").checkpoint.folder, tmp_path / "distil")
    Whisper(str(folder), language="nb", window="full").prepare()
    (folder / "README.md").write_text("---\nlanguage:\n- en\n---\n")
    with pytest.raises(SepwerError, match="only English, not de"):
        Whisper(str(folder), language="de").prepare()


def test_a_missing_shard_is_named_as_such(copy):
    (copy / "model.safetensors").rename(copy / "model-00002-of-00002.safetensors")
    with pytest.raises(SepwerError, match="has 1 of its 2 shards"):
        Whisper(str(copy)).prepare()


def test_other_models_hear_clips_of_one_length_together_and_the_same(clips):
    transcribe = HuggingFace("facebook/wav2vec2-base-960h").load()
    short = [clips[0][:24_000], clips[1][:16_000], clips[1][:24_000]]
    assert transcribe(short) == [transcribe([clip])[0] for clip in short]


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_process_that_has_used_transformers_ends_quietly(jobs):
    file = load_corpus().utterances[0].path
    command = [
        "sepwer",
        "transcribe",
        "--model=facebook/wav2vec2-base-960h",
        f"--jobs={jobs}",
        file,
    ]
    result = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    assert result.returncode == 0 and "leaked" not in result.stderr
