"""Which votes are for one stimulus, and which are by one rater."""

import unicodedata

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import spelling_key, typing_key, unify_spellings
from gsiqa.study.votes.headers import traits


def identify_stimuli(stimuli: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """`stimuli` with one spelling of each trait, its file's `name`, and an `id` for each thing.

    The id is the name. Where stimuli share a name, what tells them apart goes before it, as in
    'garden/HAC/00001.png'. A trait is missing where a table has no column for it.
    """
    names = [unicodedata.normalize("NFC", name).replace("\\", "/") for name in stimuli["id"]]
    stimuli = stimuli.assign(id=pd.Series(names, stimuli.index, str))
    columns = traits(stimuli.columns)
    shared = stimuli.loc[stimuli["id"].duplicated(keep=False), ["id", *columns]]
    stimuli["file name"] = stimuli["id"]
    telling: list[str] = []
    for column in columns if len(shared) else ():
        shared[column] = _spelt_alike(shared, column, votes)
        shared[column] = _filled(shared, ["id", *telling], column, votes)
        if (shared.groupby(["id", *telling])[column].nunique() > 1).any():
            telling.append(column)
    stimuli.loc[shared.index, columns] = shared[columns]
    distinct = shared.drop_duplicates(["id", *telling])["id"]
    apart = shared[shared["id"].isin(distinct[distinct.duplicated()])]
    ids = ["/".join(filter(None, parts)) for parts in apart[[*telling, "id"]].to_numpy()]
    stimuli.loc[apart.index, "id"] = pd.Series(ids, apart.index, str)
    things = stimuli.loc[apart.index, ["id", *telling]].drop_duplicates()["id"]
    taken = things.duplicated() | things.isin(stimuli["id"].drop(apart.index))
    if taken.any():
        raise GsiqaError(
            f"{things[taken].iloc[0]} could be either of two stimuli: one that has this name, or "
            f"one whose {', '.join(telling)} and name spell it. Name each stimulus in one way."
        )
    return stimuli


def identify_raters(votes: pd.DataFrame) -> pd.Series:
    """One name for each rater. Two spellings are two raters if both rate one stimulus, or if
    both stand in one `roster`: a table's headers, or a folder of `gsiqa rate`."""
    raters = votes["rater"]
    names = raters.cat.categories.to_series()
    alike = votes[raters.isin(names[names.map(spelling_key).duplicated(keep=False)])]
    if alike.empty:
        return raters
    listed = alike[["rater", "roster"]].drop_duplicates().query("roster >= 0")
    typed = pd.concat([alike["rater"], listed["rater"]], ignore_index=True).astype(str)
    covers = pd.concat([alike["id"].cat.codes, -1 - listed["roster"]], ignore_index=True)
    unified = dict(zip(typed, unify_spellings(typed, covers, "rater"), strict=True))
    return raters.map(lambda name: unified.get(name, name)).astype(str).astype("category")


def _by_vote(rows: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """Each row again for each rater who rated it, indexed by stimulus."""
    return rows.join(votes.set_index("stimulus")["rater"].cat.codes.rename("by"))


def _spelt_alike(rows: pd.DataFrame, column: str, votes: pd.DataFrame) -> pd.Series:
    """'Garden' is 'garden' unless one rater rated both. Comp-GS is never CompGS."""
    keys = (typing_key, spelling_key) if column == "scene" else (typing_key,)
    spellings = rows[column].dropna().unique()
    if len(set(map(keys[-1], spellings))) == len(spellings):
        return rows[column]
    others = rows.drop(columns=["id", column]).fillna("").map(typing_key)
    rated = _by_vote(others.assign(id=rows["id"]), votes)
    covers = rated.groupby(list(rated)).ngroup().to_numpy()
    typed = pd.Series(rows[column].fillna("").loc[rated.index].to_numpy(), dtype=str)
    unified = unify_spellings(typed, pd.Series(covers), column, keys)
    return rows[column].map(dict(zip(typed, unified, strict=True)))


def _filled(rows: pd.DataFrame, known: list[str], column: str, votes: pd.DataFrame) -> pd.Series:
    """A blank takes the one value that its namesakes have, unless one rater rated both."""
    values = rows[column].fillna("")
    group = rows.groupby(known).ngroup()
    stated = values.mask(values == "").groupby(group)
    choices = stated.transform("nunique")
    if not (open_ := (values == "") & (choices > 0)).any():
        return values
    rated = _by_vote(pd.DataFrame({"group": group, "blank": open_}), votes).dropna()
    rated = rated.reset_index(drop=True)
    both = rated["group"][rated.groupby(["group", "by"])["blank"].transform("nunique") > 1]
    repeated = rated["group"][rated["blank"] & rated.duplicated()]
    # An empty method can mean none, as a reference has. Every stimulus has a scene.
    unknown = rows[column].isna() | (column == "scene") | group.isin(repeated)
    if len(unclear := rows.index[open_ & (choices > 1) & unknown]):
        rivals = values[(group == group[unclear[0]]) & (values != "")].unique()
        raise GsiqaError(
            f"Some votes for {rows['id'][unclear[0]]} have no {column}, which could be "
            f"{rivals[0]} or {rivals[1]}. Fill it in on every row."
        )
    return values.mask(open_ & (choices == 1) & ~group.isin(both), stated.transform("first"))
