"""`endpoint:` against a server that the test starts."""

import base64
import io
import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

import gsiqa
from gsiqa.io.files import cache_root
from gsiqa.scoring.scorers import chat_server
from tests.scoring.pictures import save

KEY = "sk-never-written"


class Rater(BaseHTTPRequestHandler):
    """Says "good" with a probability of the picture's brightness, and "bad" otherwise."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        url = request["messages"][0]["content"][0]["image_url"]["url"]
        level = int(np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))).mean())
        self.server.asked.append(level)
        self.server.heard.append(f"{self.path} {self.headers} {request}")
        key = self.headers.get("Authorization", "")
        status = self.server.status(level) if key.endswith(KEY) else 401
        if cause := self.server.refuses(request):
            status = 400
        if status == "hang":
            self.server.over.wait(5)
            return
        good = max(level, 1) / 100
        shares = {" Good": good / 4, "goo": good / 4, "bad": (1 - good) / 2, "The": 0.5}
        shares = self.server.shares.get(level, shares)
        top = [{"token": token, "logprob": math.log(p)} for token, p in shares.items()] or None
        first = next(iter(shares), "good")
        steps = [{"token": "**", "top_logprobs": []}, {"token": first, "top_logprobs": top}]
        logprobs = {"content": steps} if request["model"] == "open" else None
        reply = {"choices": [{"message": {"content": "**Good**."}, "logprobs": logprobs}]}
        fault = {"error": {"message": cause or f"refused {key}"}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", f"http://127.0.0.1:{self.server.server_port}/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else fault).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Rater) as running:
        running.asked, running.status, running.over = [], lambda _: 200, threading.Event()
        running.heard, running.refuses, running.shares = [], lambda _: None, {}
        monkeypatch.setattr(chat_server, "FIRST_PAUSE", 0.001)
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
    monkeypatch.setattr(chat_server, "TIMEOUT_SECONDS", 1)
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
    assert sorted(server.asked) == list(range(10, 100, 10))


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


def test_no_openai_variable_reaches_the_server(server, renders, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}/private")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert gsiqa.load("endpoint:open")(renders / "50.png") == pytest.approx(2.5)
    (heard,) = server.heard
    assert heard.startswith("/v1/chat/completions ")
    assert "private" not in heard


def test_a_redirect_is_not_followed(server, renders):
    server.status = lambda _: 307
    with pytest.raises(gsiqa.GsiqaError, match=r"redirects to .*/elsewhere"):
        gsiqa.score(renders, "endpoint:open")
    assert len(server.heard) == 1


def refusing(*options):
    return lambda request: next((f"Unsupported: '{o}'" for o in options if o in request), None)


@pytest.mark.parametrize(
    ("refuses", "extra"),
    [
        (refusing("max_tokens"), 1),
        (refusing("temperature", "max_tokens", "max_completion_tokens"), 3),
        (lambda request: request["top_logprobs"] > 5 and "top_logprobs must be <= 5", 1),
        (lambda request: "max_tokens" in request and "Bad request", 2),
    ],
)
def test_a_refused_option_is_met_once(server, renders, refuses, extra):
    server.refuses = refuses
    assert list(gsiqa.score(renders, "endpoint:open")["endpoint:open"]) == EXPECTED
    assert len(server.asked) == 9 + extra


@pytest.mark.parametrize("refuses", [refusing("logprobs"), lambda _: "This model takes no images"])
def test_a_request_that_is_always_refused_stops_the_job(server, renders, refuses):
    server.refuses = refuses
    with pytest.raises(gsiqa.GsiqaError, match=r"answered 400.*endpoint_word:open"):
        gsiqa.score(renders, "endpoint:open")
    assert len(set(server.asked) - {0}) == 1


def test_a_refused_first_picture_is_told_from_a_refused_request(server, renders):
    server.status = lambda level: 400 if level else 200
    with pytest.warns(UserWarning, match="9 of 9"):
        gsiqa.score(renders, "endpoint:open")
    assert sorted(server.asked) == list(range(0, 100, 10))


def test_null_top_logprobs_stop_the_job(server, renders):
    server.shares = {level: {} for level in range(100)}
    with pytest.raises(gsiqa.GsiqaError, match="no token probabilities"):
        gsiqa.score(renders, "endpoint:open")


@pytest.mark.parametrize(("first", "share"), [("The", 0.001), ("The", 0.3), ("Good", 0.02)])
def test_a_rating_that_holds_little_of_the_probability_fails_its_row(server, renders, first, share):
    server.shares = {20: {first: 0.03 if first == "Good" else 1 - share, "excellent": share}}
    with pytest.warns(UserWarning, match=r"1 of 9 .* hold only [\d.]+% of the probability"):
        scores = gsiqa.score(renders, "endpoint:open")["endpoint:open"]
    assert list(scores.isna()) == [False, True] + [False] * 7
