import io
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gsiqa.api.study import mos
from gsiqa.cli.main import main
from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.write import read_csv
from gsiqa.media.opener import Opener
from gsiqa.study.content import by_scene, measure
from gsiqa.study.rating import plan, sessions
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.server import application
from gsiqa.study.rating.start import RatingDesign, rating_test
from tests.rating import ballot, key_of
from tests.studies import noisy
from tests.study.test_vote_identity import HEAD, NAMES


@pytest.fixture
def study(tmp_path):
    for shade in range(5):
        Image.new("L", (6, 4), shade).save(tmp_path / f"secret{shade}.png")
    lines = "".join(f"secret{shade}.png,secret0.png\n" for shade in range(1, 5))
    (tmp_path / "t.csv").write_text(f"path,reference\n{lines}")
    return tmp_path


def started(study):
    """A new server, and a client that has its page."""
    items = plan.items_of(StimulusTable.read(study / "t.csv"))
    shown = [*plan.spanning(items, 1), *plan.grouped(items, 2, 0)]
    tokens = {f"token{place}": item for place, item in enumerate(shown)}
    return window(application(sessions.Sessions(tokens, study / "votes"), Pairs(Opener())))


def window(app):
    client = app.test_client()
    client.environ_base["HTTP_X_PAGE_KEY"] = key_of(client.get("/").text)["X-Page-Key"]
    return client


def cast(client, rater, grade):
    state = client.post("/state", json={"rater": rater}).json
    assert client.post("/vote", json=ballot(rater, state, grade)).status_code == 200


def saved(study):
    files = [read_csv(file, ["rater"]) for file in (study / "votes").glob("*.csv")]
    return {votes["rater"][0]: votes["vote"].tolist() for votes in files}


def test_each_vote_is_on_disk_at_once_and_a_rater_goes_on_after_a_restart(study):
    for count, rater in enumerate(["=Ana B", " =ana  b", "=ANA B", "=Ana B", "=Ana B"], 1):
        client = started(study)
        state = (asked := client.post("/state", json={"rater": rater})).json
        pair = client.get(f"/pair/{state['item']}")
        assert all(
            b"secret" not in r.data and "secret" not in str(r.headers) for r in (asked, pair)
        )
        shade = int(np.asarray(Image.open(io.BytesIO(pair.data)))[0, -1, 0])
        for _ in range(2):
            assert client.post("/vote", json=ballot(rater, state, shade)).status_code == 200
        assert client.post("/vote", json=ballot(rater, state, 9)).status_code == 409
        (file,) = (study / "votes").glob("*.csv")
        assert len(votes := pd.read_csv(file)) == count
    assert client.post("/state", json={"rater": rater}).json == {"item": None}
    assert votes["id"].tolist() == [f"secret{vote}.png" for vote in votes["vote"]]
    assert sorted(votes["vote"][1:]) == [1, 2, 3, 4] and set(votes["rater"]) == {"'=Ana B"}
    assert votes["practice"].tolist() == ["yes", "no", "no", "no", "no"]


def test_every_name_has_its_own_file_on_any_file_system_and_is_counted(study):
    names = [name for name in NAMES if name not in ("LI NA", "ss")]
    names += ["Li-Na", "con", "Total", "a/b", "a:b", "'=1", "é" * 59 + "a", "é" * 59 + "b"]
    client = started(study)
    for grade in (0, 1):
        for place, name in enumerate(names):
            cast(client, name, grade * (place % 11))
    assert saved(study) == {name: [0, place % 11] for place, name in enumerate(names)}
    assert len({normalize("NFD", f.name).casefold() for f in study.glob("votes/*")}) == len(names)
    assert mos(study / "votes", screening="none")["n"].sum() == len(names)


def test_files_of_the_first_release_go_on_under_their_old_names(study):
    (study / "votes").mkdir()
    for file, rater in (("र_न.csv", "रीना"), ("ana_b.csv", "Ana B.")):
        row = (
            f"secret1.png,{rater},4,secret0.png,yes,0,2.0,2027-01-02T17:14:17+00:00,yes,0,person,1"
        )
        (study / "votes" / file).write_text(f"{HEAD}\n{row}\n")
    client = started(study)
    for rater in ("रानी", "रीना", "Ana B", "ana b."):
        cast(client, rater, 7)
    assert saved(study) == {"रीना": [4, 7], "रानी": [7], "Ana B.": [4, 7], "Ana B": [7]}
    assert pd.read_csv(study / "votes" / "र_न.csv")["practice"].tolist() == ["yes", "no"]


def test_a_name_is_held_until_its_window_leaves_or_falls_silent(study, monkeypatch):
    first = started(study)
    second, alex = window(first.application), {"rater": "Alex"}
    state = first.post("/state", json=alex).json
    for path in ("/state", "/hold", "/vote"):
        assert second.post(path, json=ballot("ALEX", state, 1)).status_code == 423
    first.post("/leave")
    cast(second, "Alex", 2)
    assert first.post("/vote", json=ballot("Alex", state, 3)).status_code == 423
    monkeypatch.setattr(sessions, "HOLD_SECONDS", 0)
    assert first.post("/vote", json=ballot("Alex", state, 3)).status_code == 409
    assert first.post("/state", json=alex).json["saved"] == 1 and saved(study) == {"Alex": [2]}


def test_the_command_says_what_screen_the_pairs_need(study, capsys, monkeypatch):
    for name in ("wide", "its reference"):
        Image.new("L", (1237, 822)).save(study / f"{name}.png")
    (study / "t.csv").write_text("path,reference\nwide,its reference\nsecret1,secret0\n")
    monkeypatch.setattr("waitress.server.BaseWSGIServer.run", lambda server: None)
    main(["rate", str(study / "t.csv"), "--port", "0", "--practice", "0"])
    said = capsys.readouterr().out
    assert (
        "screen of 2490×972" in said and "On 1920×1080, raters would have to scroll 1 of 2" in said
    )
    assert "2560" not in said


def test_a_transparent_reference_is_on_its_renders_background_also_beside_itself(tmp_path):
    reference = np.zeros((40, 40, 4), np.uint8)
    reference[10:30, 10:30] = 200, 0, 0, 255
    render = np.where(reference[..., 3:], reference[..., :3], np.uint8(255))
    Image.fromarray(reference).save(tmp_path / "reference.png")
    Image.fromarray(render).save(tmp_path / "a.png")
    (tmp_path / "t.csv").write_text("path,reference\na,reference\n")
    items = plan.items_of(stimuli := StimulusTable.read(tmp_path / "t.csv"))
    for item in (*items, *plan.hidden_references(items)):
        pair = np.asarray(Image.open(io.BytesIO(Pairs(Opener()).picture(item))))
        assert np.array_equal(pair[:, :40], render) and np.array_equal(pair[:, -40:], render)
    assert by_scene(stimuli.manifest(), Opener())["si"][0] == measure([render])["si"]
    Image.fromarray(noisy(0, 80, (40, 40, 3))).save(tmp_path / "a.png")
    with (
        pytest.raises(GsiqaError, match="--background"),
        rating_test(stimuli, RatingDesign(), tmp_path / "votes", Opener(), 0),
    ):
        pass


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
    assert client.post("/vote", json=vote).status_code == 200 and saved(study) == {"../a": [3]}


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
