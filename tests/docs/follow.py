"""Follow a guide as its reader would: `sh` and `python` blocks are run, titled ones are saved."""

import io
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import requests
from PIL import Image

from examples import scripted_raters
from gsiqa.cli.main import main
from gsiqa.study.rating.pairs import GAP
from tests import commands
from tests.rating import ballot, key_of, serving

BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
SHORT = ["model.pretrained=false", "trainer.max_epochs=1", "data.min_samples=0", "data.resize=96"]
"""The tests have no network, and little time."""


def follow(page, sample):
    for language, title, block in BLOCK.findall((commands.ROOT / page).read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block)
        elif language == "python":
            exec(block, {"__name__": "__main__"})
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                run(shlex.split(line, comments=True), sample)


def run(words, sample):
    match words:
        case ["gsiqa", "sample", folder]:
            shutil.copytree(
                sample, folder, copy_function=lambda old, new: Path(new).hardlink_to(old)
            )
        case ["gsiqa", "rate", *arguments]:
            with serving(*arguments) as url:
                scripted_raters.main(url, "1") if scripted_raters.BROWSER else vote(url)
        case ["gsiqa", "reproduce", *arguments]:
            small = [*commands.tiny("stairiqa")[1:], "data.scenes=6", "data.views=1"]
            main(["reproduce", *arguments, *(f"--set={each}" for each in small)])
        case ["gsiqa", "shrink", *arguments]:
            main(["shrink", *arguments, "--size=32", "--frames=2", "--min=psnr=25"])
        case ["gsiqa", *arguments]:
            main(arguments)
        case ["gsiqa-train", resume] if resume.startswith("resume="):
            commands.train(resume)
        case ["gsiqa-train", *arguments]:
            commands.train(*arguments, *SHORT)
        case ["gsiqa-eval", *arguments]:
            commands.evaluate(*arguments)
        case _:
            raise AssertionError(words)


def vote(url):
    """Without a browser, the steps after this one are still tested."""
    with requests.Session() as session:
        session.trust_env = False
        session.headers.update(key_of(session.get(url).text))
        state = session.post(f"{url}state", json={"rater": "script"}).json()
        while state["item"]:
            content = session.get(f"{url}pair/{state['item']}").content
            pair = np.asarray(Image.open(io.BytesIO(content)), float)
            width = (pair.shape[1] - GAP) // 2
            grade = round(10 * np.exp(-abs(pair[:, :width] - pair[:, -width:]).mean() / 20))
            state = session.post(f"{url}vote", json=ballot("script", state, grade)).json()
