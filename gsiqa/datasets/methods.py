"""When two spellings are one method. Comp-GS and CompGS are different papers."""

import pandas as pd

from gsiqa.io.tables.names import spelling_key, typing_key, unify_spellings

CURVE_POINTS = 3


def unify_methods(
    methods: pd.Series, scenes: pd.Series, sizes: pd.Series, stimuli: pd.Series
) -> pd.Series:
    """One spelling for each method.

    Spellings that differ only in letter case or the kind of gap are one, unless both have a curve
    of their own in a scene, or name the same stimulus. Those that differ more are one unless they
    meet in a scene. A row whose scene is missing does not count.
    """
    distinct = methods.unique()
    if len(set(map(spelling_key, distinct))) == len(distinct):
        return methods
    keys = methods.map({name: typing_key(name) for name in distinct})
    own_sizes = sizes.where(methods.groupby([keys, scenes, sizes]).transform("nunique") == 1)
    on_curve = own_sizes.groupby([methods, scenes]).transform("nunique") >= CURVE_POINTS
    covers = scenes.where(on_curve, scenes + "\n" + stimuli)
    methods = unify_spellings(methods, covers, "method", [typing_key])
    return unify_spellings(methods, scenes, "method", [spelling_key])
