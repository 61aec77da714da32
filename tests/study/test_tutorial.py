"""docs/tutorial.md, block by block."""

import io
import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import requests
from PIL import Image

from examples import scripted_raters
from gsiqa.cli.main import main
from gsiqa.manifest import COMPUTED
from gsiqa.study.rating.pairs import GAP
from tests import commands
from tests.rating import ballot, key_of, serving


def vote_without_a_browser(url):
    """Where there is none, the steps after this one are still tested."""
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


def follow(tutorial):
    with ExitStack() as server:
        for language, block in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL):
            if language == "python":
                exec(block, {})
                continue
            for line in block.replace("\\\n", "").splitlines():
                match shlex.split(line):
                    case ["gsiqa", "rate", *arguments]:
                        url = server.enter_context(serving(*arguments))
                    case ["python", "$GSIQA/examples/scripted_raters.py", _, _]:
                        if scripted_raters.BROWSER:
                            scripted_raters.main(url, "1")
                        else:
                            vote_without_a_browser(url)
                        server.close()
                    case ["gsiqa", *arguments]:
                        main(arguments)
                    case ["gsiqa-train", *arguments]:
                        # Smaller, and from random weights, since tests have no network.
                        commands.train(*dict.fromkeys([*arguments, *commands.tiny("hyperiqa")]))
                    case _:
                        raise AssertionError(line)


def test_the_tutorial_goes_the_whole_way(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow((commands.ROOT / "docs" / "tutorial.md").read_text("utf-8"))

    labels = pd.read_csv("study/labels.csv")
    assert list(labels)[:5] == ["id", "mos", "std", "ci95", "n"]
    assert len(labels) == 104 and set(labels["n"]) == {1}
    assert set(labels["label_source"]) == {COMPUTED} and set(labels["view"]) == {"train", "novel"}
    votes = pd.concat(map(pd.read_csv, Path("study/votes").glob("*.csv")))
    means = votes[votes["practice"] == "no"].groupby("id")["vote"].mean()
    assert labels["mos"].tolist() == means[labels["id"]].tolist()
    assert np.allclose(labels["dmos"], means[labels["reference"]].to_numpy() - labels["mos"])
    # The votes went to the pictures that were shown.
    by_level = labels.groupby("level")["mos"].mean()
    assert by_level["g4c4"] > by_level["g2c2"] + 2 and by_level["80"] > by_level["20"] + 2

    tested = commands.predictions(Path("model")).merge(labels, on="id")
    assert len(tested) >= 32 and tested["mos_x"].equals(tested["mos_y"])
    assert COMPUTED in Path("model/report.html").read_text("utf-8")
    assert "Training against novel views" in Path("study.html").read_text("utf-8")
    assert re.search(r"prune\+vq +reef +-\d\d\.\d", capsys.readouterr().out)
