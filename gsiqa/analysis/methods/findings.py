"""The paper's table, its appendix, and the same as rows for a program."""

from dataclasses import dataclass

import pandas as pd

from gsiqa.analysis.findings import Findings
from gsiqa.analysis.methods import against as tests
from gsiqa.analysis.methods import layout, variants
from gsiqa.analysis.methods.data_sets import ALL_SCENES
from gsiqa.analysis.methods.final_rows import final_rows
from gsiqa.analysis.methods.scene_means import PUBLISHED, SceneMeans
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.known_scenes import SCENES
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import one_named
from gsiqa.io.tables.typeset import Table, counted

BY_SCENE, VERDICTS = "by scene", "verdicts"


@dataclass(frozen=True)
class PaperTable:
    found: Findings
    main: Table
    appendix: list[Table]
    """The verdicts, if there are any, and then each scene's figures."""


def tabulate(table: ScoreTable, reading: ScoreReading, against: str | None) -> PaperTable:
    means = SceneMeans.of(final_rows(table, reading))
    names = layout.titles(means)
    main = layout.by_data_set(means, "Methods by data set", names)
    scenes = means.values.where(means.is_measured, axis=0).dropna(how="all").reset_index()
    beside = {**layout.one_by_one(main), BY_SCENE: scenes}
    facts = {
        "Data": f"{table.name}; {counted(len(means.methods), 'method')}",
        "Scenes": ", ".join(map(_share, _counts(means).items())),
        **{
            names[n]: n
            for n in means.scorers
            if "_" in n and variants.family_of(n) and names[n] != n
        },
    }
    if any(method.endswith(PUBLISHED) for method in means.methods):
        facts[PUBLISHED] = "published or reported, not scored here"
    rows, appendix, conclusion = (
        _rows(means),
        layout.by_scene(means, names),
        layout.leaders(means, names),
    )
    if against is not None:
        against = one_named(against, means.methods, "method")
        if len(means.methods) == 1:
            raise GsiqaError(f"{table.name} has no method but {against} to compare with it.")
        beside[VERDICTS] = verdicts = tests.verdicts(means, against)
        for scorer, own in verdicts.set_index("method").groupby("scorer", sort=False):
            whole = dict.fromkeys(("wins", "losses", "scenes"), "Int64")
            rows = rows.join(own[tests.FIGURES].astype(whole).add_prefix(f"{scorer}_"))
        appendix.insert(0, tests.as_table(verdicts, means, against, names))
        beside[appendix[0].title] = appendix[0].printed()
        conclusion = tests.conclusion(verdicts, means, against, names)
        facts["Test"] = (
            f"each method less {against}, paired over scenes; corrected for skew and for "
            f"{counted(int(verdicts['p'].count()), 'test')}, 5% level"
        )
    # The source column carries the mark, so it stays only where it tells two rows apart.
    plain = rows.index.str.removesuffix(PUBLISHED)
    rows = rows.set_axis(rows.index.where(plain.duplicated(keep=False), plain)).reset_index(
        names="method"
    )
    notes = [*means.notes, *means.gaps()]
    found = Findings(main.title, rows, facts, notes, beside, conclusion)
    return PaperTable(found, layout.without_lone_group(main), appendix)


def _counts(means: SceneMeans) -> pd.Series:
    return pd.Series([name for name, _ in means.scenes]).value_counts(sort=False)


def _share(count: tuple[str, int]) -> str:
    name, found = count
    if name == ALL_SCENES:
        return str(found)
    usual = len(SCENES.get(name, ()))
    return f"{found} of " + f"the usual {usual} of " * (found < usual) + name


def _rows(means: SceneMeans) -> pd.DataFrame:
    rows = means.over("method")
    rows["scenes"] = means.has_scene().groupby("method").sum()
    if (published := rows.index.str.endswith(PUBLISHED)).any():
        rows["source"] = ["published" if each else "scored" for each in published]
    if len(data_sets := _counts(means).index) > 1:
        by_set = means.over("dataset", "method")
        rows = rows.join([by_set.loc[name].add_prefix(f"{name} ") for name in data_sets])
    return rows
