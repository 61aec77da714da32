"""The data set of each row: the table's own word, or else that of the field's usual scenes."""

import pandas as pd

from gsiqa.datasets.known_scenes import SCENES, data_set_named, data_sets_with
from gsiqa.io.tables.names import simplified

ALL_SCENES, OTHER_SCENES = "all scenes", "other scenes"


def data_sets_of(rows: pd.DataFrame) -> pd.Series:
    pairs = rows[["dataset", "scene"]].drop_duplicates()
    told = pairs[pairs["dataset"] != ""]
    spelt = {name: _usual_name(name, part["scene"]) for name, part in told.groupby("dataset")}
    # Rows that say nothing follow those that do.
    agreed = told.assign(dataset=told["dataset"].map(spelt)).drop_duplicates()
    agreed = agreed.drop_duplicates("scene", keep=False).set_index("scene")["dataset"]
    of_scene = _recognised(list(pairs["scene"].unique())) | agreed.to_dict()
    found = rows["dataset"].map(spelt).astype(object).fillna(rows["scene"].map(of_scene))
    return found.fillna(OTHER_SCENES if found.notna().any() else ALL_SCENES).astype(str)


def is_whole(data_set: str, scenes: list[str]) -> bool:
    """Whether these are the scenes that a published mean over this data set covers."""
    return set(map(simplified, scenes)) == set(SCENES.get(data_set, [simplified(data_set)]))


def _usual_name(name: str, scenes: pd.Series) -> str:
    usual = data_set_named(name)
    return usual if usual and any(usual in data_sets_with(scene) for scene in scenes) else name


def _recognised(scenes: list[str]) -> dict[str, str]:
    """Anyone may call a scene `room`, so among unknown ones a set counts from half its scenes."""
    present = set(map(simplified, scenes))
    counts = {name: len(present.intersection(usual)) for name, usual in SCENES.items()}
    all_known = all(map(data_sets_with, scenes))
    enough = {name for name, n in counts.items() if all_known or n >= max(2, len(SCENES[name]) / 2)}
    choices = {s: [name for name in data_sets_with(s) if name in enough] for s in scenes}
    return {s: max(names, key=counts.__getitem__) for s, names in choices.items() if names}
