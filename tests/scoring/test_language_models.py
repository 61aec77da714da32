"""A tiny random model and a stand-in for pyiqa."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import gsiqa
from tests.scoring.pictures import scene

TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {% for c in m.content %}"
    "{{ c.text if c.type == 'text' else '<image> ' }}{% endfor %} end {% endfor %}"
)


@pytest.fixture(scope="module")
def tiny_llava(tmp_path_factory):
    import transformers as t
    from tokenizers import Tokenizer, models, pre_tokenizers

    text = "? <image> user assistant end How would you rate the The quality of this image video is"
    words = [*text.split(), "bad", "poor", "fair", "good", "excellent"]
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = t.PreTrainedTokenizerFast(tokenizer_object=core, extra_special_tokens=["<image>"])
    images = t.CLIPImageProcessor(size={"shortest_edge": 16}, crop_size=16)
    processor = t.LlavaProcessor(
        images, tokenizer, 8, "default", TEMPLATE, num_additional_image_tokens=1
    )
    small = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    small |= {"num_hidden_layers": 2, "initializer_range": 0.5}
    config = t.LlavaConfig(
        vision_config=t.CLIPVisionConfig(image_size=16, patch_size=8, **small),
        text_config=t.LlamaConfig(vocab_size=len(words), **small),
        image_token_index=1,
    )
    torch.manual_seed(0)
    model, folder = t.LlavaForConditionalGeneration(config).eval(), tmp_path_factory.mktemp("llava")
    # So that the five words get most of the probability.
    head = model.lm_head.weight.data
    head[:-5] = 0
    head[-5:] *= 3
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder, model, processor


@pytest.mark.parametrize(("noun", "count"), [("image", 1), ("video", 3)])
@torch.no_grad()
def test_mllm_gives_the_expected_level_of_the_five_words(tiny_llava, noun, count):
    folder, model, processor = tiny_llava
    frames = [scene(seed, 32, 32) for seed in range(count)]
    prompt = (
        f"user {'<image> ' * count}How would you rate the quality of this {noun}? end "
        f"assistant The quality of the {noun} is"
    )
    logits = model(**processor(images=frames, text=prompt, return_tensors="pt")).logits[0, -1, -5:]
    expected = float(logits.softmax(0) @ torch.arange(1.0, 6))
    scorer = gsiqa.load(f"mllm:{folder}", "cpu", "32-true")
    assert scorer(np.stack(frames), video=True) == pytest.approx(expected, abs=1e-5)


def test_mllm_fails_where_the_five_words_hold_little(tiny_llava):
    scorer = gsiqa.load(f"mllm:{tiny_llava[0]}", "cpu", "32-true")
    logits = torch.zeros(scorer.model.lm_head.out_features)
    logits[[scorer.processor.tokenizer.convert_tokens_to_ids("The"), -1]] = torch.tensor([12.0, 6])
    scorer.model.lm_head.register_forward_hook(lambda _, __, out: logits.expand_as(out))
    with pytest.raises(gsiqa.GsiqaError, match=r"go on with 'The'.* only 0\.\d% of"):
        scorer(scene(0, 32, 32))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(gsiqa.GsiqaError, match=r"Cannot load .* as an image-text model"):
        gsiqa.load(f"mllm:{tmp_path}")


def test_pyiqa_is_reached_only_where_the_user_has_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyiqa", None)
    with pytest.raises(gsiqa.GsiqaError, match="pip install pyiqa"):
        gsiqa.load("pyiqa:gap")

    def gap(render, reference):
        return (render - reference).abs().mean()

    gap.lower_better, gap.metric_mode = True, "FR"
    package = SimpleNamespace(list_models=lambda: ["gap"], create_metric=lambda *_, **__: gap)
    monkeypatch.setitem(sys.modules, "pyiqa", package)
    scorer = gsiqa.load("pyiqa:gap")
    assert scorer(np.full((4, 4), 51, np.uint8), np.zeros((4, 4), np.uint8)) == pytest.approx(0.2)
    assert (scorer.info.higher_is_better, scorer.info.needs_reference) == (False, True)
