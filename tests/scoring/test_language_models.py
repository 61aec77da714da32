"""A tiny random model, a server that the test starts, and a stand-in for pyiqa."""

import base64
import io
import json
import math
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

import gsiqa
from gsiqa.io.files import cache_root
from gsiqa.scoring.scorers import endpoint
from tests.scoring.pictures import save, scene

KEY = "sk-never-written"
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
    assert scorer(np.stack(frames)) == pytest.approx(expected, abs=1e-5)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(gsiqa.GsiqaError, match=r"Cannot load .* as an image-text model"):
        gsiqa.load(f"mllm:{tmp_path}")


class Rater(BaseHTTPRequestHandler):
    """Says "good" with a probability of the picture's brightness, and "bad" otherwise."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        url = request["messages"][0]["content"][0]["image_url"]["url"]
        level = int(np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))).mean())
        self.server.asked.append(level)
        status = self.server.status(level) if self.headers["Authorization"].endswith(KEY) else 401
        if status == "hang":
            self.server.over.wait(5)
            return
        good = level / 100
        shares = {" Good": good / 4, "goo": good / 4, "bad": (1 - good) / 2, "The": 0.5}
        top = [{"token": token, "logprob": math.log(p)} for token, p in shares.items()]
        steps = [{"token": "**", "top_logprobs": []}, {"token": "good", "top_logprobs": top}]
        logprobs = {"content": steps} if request["model"] == "open" else None
        reply = {"choices": [{"message": {"content": "**Good**."}, "logprobs": logprobs}]}
        fault = {"error": {"message": f"refused {self.headers['Authorization']}"}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else fault).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Rater) as running:
        running.asked, running.status, running.over = [], lambda _: 200, threading.Event()
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("GSIQA_ENDPOINT", f"http://127.0.0.1:{running.server_port}/v1")
        monkeypatch.setenv("GSIQA_API_KEY", KEY)
        yield running
        running.over.set()
        running.shutdown()


@pytest.fixture
def renders(tmp_path):
    for level in range(10, 100, 10):
        save(tmp_path / f"{level}.png", np.full((8, 8, 3), level, np.uint8))
    return tmp_path


EXPECTED = pytest.approx([1 + 3 * level / 100 for level in range(10, 100, 10)])


def test_an_endpoint_is_asked_again_after_a_refusal_or_a_silence(server, renders, monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT_SECONDS", 1)
    faults = {20: [429, 503], 70: ["hang"]}
    server.status = lambda level: (faults.get(level) or [200]).pop()
    assert list(gsiqa.score(renders, "endpoint:open")["endpoint:open"]) == EXPECTED
    assert server.asked.count(20) >= 3


def test_a_dead_endpoint_stops_the_job_which_then_goes_on(server, renders):
    server.status = lambda level: 500 if level > 50 else 200
    with pytest.raises(gsiqa.GsiqaError, match=r"500.*\[key\]"):
        gsiqa.score(renders, "endpoint:open")
    assert all(KEY not in file.read_text() for file in cache_root().glob("jobs/*"))
    server.asked, server.status = [], lambda _: 200
    assert list(gsiqa.score(renders, "endpoint:open")["endpoint:open"]) == EXPECTED
    assert set(server.asked) == {60, 70, 80, 90}


def test_a_picture_that_the_server_refuses_fails_alone(server, renders):
    server.status = lambda level: 413 if level == 30 else 200
    with pytest.warns(UserWarning, match="1 of 9"):
        table = gsiqa.score(renders, "endpoint:open")
    assert "413" in table["error"][2]
    assert KEY not in table.to_csv()


def test_without_probabilities_the_word_must_be_asked_for_by_name(server, renders):
    with pytest.raises(gsiqa.GsiqaError, match="endpoint_word:closed scores by"):
        gsiqa.score(renders, "endpoint:closed")
    assert gsiqa.load("endpoint_word:closed")(renders / "10.png") == 4


def test_no_server_and_no_other_key_is_ever_assumed(server, renders, monkeypatch):
    monkeypatch.delenv("GSIQA_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(gsiqa.GsiqaError, match=r"401.*GSIQA_API_KEY"):
        gsiqa.load("endpoint:open")(renders / "10.png")
    with pytest.raises(gsiqa.GsiqaError, match="plain http"):
        gsiqa.load("endpoint:open", endpoint=f"http://127.0.0.1:{server.server_port}/v1?key=1")
    monkeypatch.delenv("GSIQA_ENDPOINT")
    with pytest.raises(gsiqa.GsiqaError, match="must be named"):
        gsiqa.load("endpoint:open")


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
