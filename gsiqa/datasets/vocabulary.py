"""The two benchmarks' names for scenes and codecs, and how to spot them in a path."""

from collections.abc import Mapping

from gsiqa.io.tables.names import simplified, words

SCENE_SIZES = {
    "bicycle": (1237, 822),
    "flowers": (1256, 828),
    "garden": (1297, 840),
    "counter": (1558, 1038),
    "kitchen": (1558, 1039),
    "room": (1557, 1038),
    "train": (980, 545),
    "truck": (979, 546),
    "playroom": (1264, 832),
    "drjohnson": (1332, 876),
    "dance": (1600, 876),
}
"""Width and height of the renders. `dance` is in the video benchmark only."""

SCENES = {name: name for name in SCENE_SIZES} | {"flower": "flowers", "dunhuang": "dance"}

METHODS = {
    **dict.fromkeys(("lightgaussian", "lightgs"), "LightGaussian"),
    "c3dgs": "c3dgs",
    **dict.fromkeys(("compact3dgs", "compactgs", "compact"), "Compact-3DGS"),
    "compgs": "CompGS",
    "hac": "HAC",
    **dict.fromkeys(("scaffoldgs", "scaffold"), "Scaffold-GS"),
}


def spotted(text: str, vocabulary: Mapping[str, str]) -> list[str]:
    """Our names for the words of `text`, each alone or joined to the next ('Light-GS')."""
    parts, found, index = words(text), [], 0
    while index < len(parts):
        pair = "".join(parts[index : index + 2])
        if index + 1 < len(parts) and pair in vocabulary:
            found.append(vocabulary[pair])
            index += 1
        elif (word := _known(parts[index], vocabulary)) is not None:
            found.append(word)
        index += 1
    return found


def scene_in(path: str) -> str:
    """The one scene that a path names. 'train' is a kind of view too, so another scene wins."""
    found = set(spotted(path, SCENES))
    found = found - {"train"} or found
    return found.pop() if len(found) == 1 else ""


def method_in(path: str) -> str:
    found = set(spotted(path, METHODS))
    return found.pop() if len(found) == 1 else ""


def view_in(path: str, scene: str) -> str:
    parts = words(path)
    training = parts.count("train") + parts.count("training") > (scene == "train")
    novel = bool({"test", "testing", "novel"}.intersection(parts))
    return "" if training == novel else "train" if training else "novel"


def our_name(value: str, vocabulary: Mapping[str, str]) -> str:
    return vocabulary.get(simplified(value), value)


def _known(word: str, vocabulary: Mapping[str, str]) -> str | None:
    return vocabulary.get(word) or vocabulary.get(word.rstrip("0123456789"))
