import io
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gsiqa.cli.main import main
from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.media.opener import Opener
from gsiqa.study.rating import plan
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.server import application
from gsiqa.study.rating.sitting import Sittings
from tests.rating import ballot, key_of


@pytest.fixture
def study(tmp_path):
    for shade in range(5):
        Image.new("L", (6, 4), shade).save(tmp_path / f"secret{shade}.png")
    lines = "".join(f"secret{shade}.png,secret0.png\n" for shade in range(1, 5))
    (tmp_path / "t.csv").write_text(f"path,reference\n{lines}")
    return tmp_path


def started(study):
    """A new server, and a client that has its page."""
    items = plan.items_of(StimulusTable.read(study / "t.csv").manifest(), study)
    sittings = Sittings([*plan.spanning(items, 1), *plan.grouped(items, 2, 0)], study / "votes")
    client = application(sittings, Pairs(Opener())).test_client()
    client.environ_base["HTTP_X_PAGE_KEY"] = key_of(client.get("/").text)["X-Page-Key"]
    return client


def test_each_vote_is_on_disk_at_once_and_a_rater_goes_on_after_a_restart(study):
    for count, rater in enumerate(["=Ana B", "=ana_b", "=ANA B", "=Ana B", "=Ana B"], 1):
        client = started(study)
        state = (asked := client.post("/state", json={"rater": rater})).json
        pair = client.get(f"/pair/{state['item']}")
        assert all(
            b"secret" not in r.data and "secret" not in str(r.headers) for r in (asked, pair)
        )
        shade = int(np.asarray(Image.open(io.BytesIO(pair.data)))[0, -1, 0])
        assert client.post("/vote", json=ballot(rater, state, shade)).status_code == 200
        assert client.post("/vote", json=ballot(rater, state, 9)).status_code == 409
        (file,) = (study / "votes").glob("*.csv")
        assert len(votes := pd.read_csv(file)) == count
    assert client.post("/state", json={"rater": rater}).json == {"item": None}
    assert votes["id"].tolist() == [f"secret{vote}.png" for vote in votes["vote"]]
    assert sorted(votes["vote"][1:]) == [1, 2, 3, 4] and set(votes["rater"]) == {"'=Ana B"}
    assert votes["practice"].tolist() == ["yes", "no", "no", "no", "no"]


def test_a_vote_that_cannot_be_saved_is_asked_for_again(study, capsys):
    client = started(study)
    state = client.post("/state", json={"rater": "a"}).json
    (study / "votes").touch()
    assert client.post("/vote", json=ballot("a", state, 3)).status_code == 500
    assert client.post("/state", json={"rater": "a"}).json == state
    assert "Cannot write" in capsys.readouterr().err


def test_the_server_gives_only_the_study_and_takes_votes_only_from_its_page(study):
    client = started(study)
    for path in ("/t.csv", "/secret1.png", "/pair/secret1.png", "/../t.csv", "/pair/..%2Ft.csv"):
        assert client.get(path).status_code == 404
    vote = ballot("../a", client.post("/state", json={"rater": "../a"}).json, 3)
    for headers, change, status in (
        ({"Origin": "http://localhost:1"}, {}, 403),
        ({"Host": "other.test"}, {}, 400),
        ({}, {"vote": 11}, 400),
        ({}, {"rater": " . "}, 400),
        ({}, {"rater": "a\nb"}, 400),
    ):
        assert client.post("/vote", json=vote | change, headers=headers).status_code == status
    assert client.application.test_client().post("/vote", json=vote).status_code == 403
    assert not (study / "votes").exists()
    assert client.post("/vote", json=vote).status_code == 200 and (study / "votes/a.csv").exists()


def test_groups_are_shared_and_bounded_and_each_rater_has_an_order_with_scenes_apart():
    items = [plan.Item(str(i), "", Path(), Path(), f"scene {i % 7}") for i in range(205)]
    items = plan.grouped(items, 50, seed=0)
    assert sorted(Counter(item.group for item in items).values()) == [41] * 5
    first, second = (plan.order_for(rater, items, 0) for rater in "ab")
    assert first != second and set(first) == set(second) == set(items)
    groups = [list(run) for _, run in groupby(first, lambda item: item.group)]
    assert len(groups) == 5
    assert all(a.scene != b.scene for group in groups for a, b in pairwise(group))


def test_faulty_stimuli_stop_the_test_before_it_starts(study):
    Image.new("L", (5, 4)).save(study / "secret2.png")
    (study / "secret3.png").write_bytes(b"")
    with pytest.raises(SystemExit, match=r"(?s)\(2\).*secret2.png: 5×4, against 6×4") as refusal:
        main(["rate", str(study / "t.csv"), "--port", "0"])
    assert "secret3.png: it is empty" in str(refusal.value)
