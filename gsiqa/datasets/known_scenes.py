"""The scenes that papers on view synthesis report, by their data sets."""

from gsiqa.io.tables.names import simplified

_SCENES = frozendict(
    {
        "Mip-NeRF 360": "bicycle flowers garden stump treehill room counter kitchen bonsai",
        "Tanks and Temples": "truck train",
        "Deep Blending": "drjohnson playroom",
        "NeRF Synthetic": "chair drums ficus hotdog lego materials mic ship",
        "LLFF": "fern flower fortress horns leaves orchids room trex",
        "BungeeNeRF": "amsterdam barcelona bilbao chicago hollywood pompidou quebec rome",
        "Zip-NeRF": "alameda berlin london nyc",
        "Shiny Blender": "ball car coffee helmet teapot toaster",
        "D-NeRF": "bouncingballs hellwarrior hook jumpingjacks lego mutant standup trex",
    }
)
SCENES = frozendict({name: tuple(scenes.split()) for name, scenes in _SCENES.items()})
"""Each set's usual scenes. Of two sets with a scene of one name, the commoner comes first."""
_FOLDER_NAMES = frozendict(
    {
        "Mip-NeRF 360": "mip360 m360 360 360v2 mipnerf",
        "Tanks and Temples": "tandt tnt tt tankstemples tanksandtemple tanks",
        "Deep Blending": "db",
        "NeRF Synthetic": "blender syntheticnerf synthetic",
        "LLFF": "nerfllff nerfllffdata",
        "BungeeNeRF": "bungee",
        "Shiny Blender": "refnerf",
    }
)
_NAMES = frozendict(
    {
        spelling: name
        for name in SCENES
        for spelling in (simplified(name), *_FOLDER_NAMES.get(name, "").split())
    }
)


def data_set_named(name: str) -> str | None:
    """'Tanks and Temples' for 'tandt', 'T&T' or 'TanksAndTemples'."""
    return _NAMES.get(simplified(name))


def data_sets_with(scene: str) -> list[str]:
    return [name for name, scenes in SCENES.items() if simplified(scene) in scenes]
