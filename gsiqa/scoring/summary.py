"""What a table of scores comes to: its means, its failures and a sentence."""

from typing import Any

import pandas as pd

from gsiqa.io.tables.typeset import counted
from gsiqa.scoring.gate import FILE_FACTS, WORST
from gsiqa.scoring.score_table import Scoring
from gsiqa.scoring.splat_rows import megabytes

MOST_ROWS_SHOWN = 30


def shown_tables(table: pd.DataFrame) -> list[pd.DataFrame]:
    """For a console: the rows if they are few or splats, and the means of what has views."""
    if table.attrs["splats"]:
        return [main_columns(table)]
    rows = [main_columns(table)] * (len(table) <= MOST_ROWS_SHOWN)
    return rows + [set_means(table)] * (len(table) > 1)


def main_columns(table: pd.DataFrame) -> pd.DataFrame:
    names = table.attrs["scorers"]
    of_splats = [*(name + WORST for name in names), *FILE_FACTS] if table.attrs["splats"] else []
    shown = table[["id", *names, *of_splats]]
    if not table.attrs["bounds"]:
        return shown
    return shown.assign(passed=table["passed"].map({True: "yes", False: "NO"}))


def set_means(table: pd.DataFrame) -> pd.DataFrame:
    """Each set's number of rows, how many of them failed, and each scorer's mean.

    A table of the user's has no sets, and goes by its methods."""
    by = next((name for name in ("set", "method") if name in table), None)
    keys = {"mean of": table[by] if by else "all", "view": table.get("view", "")}
    sets = table.assign(**keys).groupby(list(keys), sort=False, dropna=False)
    counts = {"n": sets.size(), "failed": sets["error"].agg(lambda errors: (errors != "").sum())}
    means = pd.concat([pd.DataFrame(counts), sets[table.attrs["scorers"]].mean()], axis=1)
    means = means.reset_index()
    return means.drop(columns=[name for name in ("view", "failed") if not means[name].any()])


def failed_rows(table: pd.DataFrame) -> list[str]:
    """Each one's id and reason."""
    return [f"{name}: {why}" for name, why in zip(table["id"], table["error"], strict=True) if why]


def rows_beyond(table: pd.DataFrame) -> list[str]:
    """Each row that was scored and breaks a bound, with its likely causes."""
    rows = table[(table["breaches"] != "") & (table["error"] == "")].to_dict("records")
    return [f"{row['id']}: {row['breaches']}{_because(row)}" for row in rows]


def final_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Where methods can be compared, each run's test views at its last iteration. Else none."""
    if not {"method", "scene"} <= set(table):
        return table[:0]
    rows = table[(table["method"] != "") & (table["scene"] != "")]
    if "view" in rows and (novel := rows["view"].isin(["novel", "test"])).any():
        rows = rows[novel | (rows["view"] == "")]
    # Each model of a method is compared on its own.
    for setting in (name for name in ("parameter", "level", "seed") if name in rows):
        told = rows[setting].astype("string").fillna("")
        several = told.groupby([rows["method"], rows["scene"]]).transform("nunique") > 1
        apart = several.groupby(rows["method"]).transform("any")
        rows = rows.assign(method=rows["method"].mask(apart, rows["method"] + " " + told))
    if "dataset" in rows:
        shared = rows.groupby("scene")["dataset"].transform("nunique") > 1
        named = rows["scene"] + " (" + rows["dataset"].astype(str) + ")"
        rows = rows.assign(scene=rows["scene"].mask(shared, named))
    if "iteration" in rows:
        steps = pd.to_numeric(rows["iteration"], errors="coerce").astype(float)
        rows = rows[~(steps < steps.groupby([rows["method"], rows["scene"]]).transform("max"))]
    return rows if rows["method"].nunique() > 1 else table[:0]


def method_means(table: pd.DataFrame) -> pd.DataFrame:
    """Means of the scenes' means, over the scenes that every method has whole."""
    names, rows = table.attrs["scorers"], final_rows(table)
    if rows.empty:
        return rows
    has_size = "size_mb" in rows and pd.api.types.is_numeric_dtype(rows["size_mb"])
    values = rows[[*names, *["size_mb"] * has_size]].astype(float)
    runs = values.groupby([rows["method"], rows["scene"]], sort=False).mean(skipna=False)
    whole = runs.dropna(subset=names).reset_index()
    shared = whole[whole.groupby("scene")["method"].transform("size") == whole["method"].nunique()]
    means = shared.drop(columns="scene").groupby("method", sort=False).mean(skipna=False)
    return means.assign(scenes=shared["scene"].nunique()).reset_index()


def conclusion(found: Scoring) -> str:
    table, lead = found.table, found.lead
    rises = found.scorers[lead].info.higher_is_better
    ranked = table.dropna(subset=lead).sort_values(lead, ascending=not rises, kind="stable")
    if ranked.empty:
        return "Nothing could be scored."
    failed = (table["error"] != "").sum()
    end = f"; {counted(failed, 'row')} could not be scored." if failed else "."
    if found.request.gate:
        return _of_gate(found) + end
    if len(means := method_means(table)) > 1:
        first, second, *_ = means.sort_values(lead, ascending=not rises).to_dict("records")
        return (
            f"Over the {counted(first['scenes'], 'scene')} that all {len(means)} methods have, "
            f"{first['method']} has the best mean {lead}, {figure(first[lead])}, and "
            f"{second['method']} comes next with {figure(second[lead])}{end}"
        )
    best, worst = ranked.iloc[0], ranked.iloc[-1]
    if len(ranked) == 1:
        return _of_one(found, ranked.index[0]) + end
    if found.splats:
        return (
            f"Of {len(ranked)} files, {best['id']} has the best {lead}, {figure(best[lead])} at "
            f"{best['size_mb']:.3g} MB, and {worst['id']} the worst, {figure(worst[lead])} at "
            f"{worst['size_mb']:.3g} MB{_because(worst)}{end}"
        )
    one_set = len(set_means(table)) == 1
    return (
        f"The {len(ranked):,} files have "
        + f"a mean {lead} of {figure(ranked[lead].mean())}, and range" * one_set
        + f"{lead} scores" * (not one_set)
        + f" from {figure(best[lead])} for {best['id']} to {figure(worst[lead])} for the worst, "
        f"{worst['id']}{end}"
    )


def figure(score: float) -> str:
    return f"{score:.{digits(score)}f}"


def digits(score: float) -> int:
    return 2 if abs(score) > 1.5 else 4


def _of_one(found: Scoring, place: int) -> str:
    row, lead, reference = found.table.loc[place], found.lead, found.rows.stimuli[place].reference
    text = f"{row['id']} has {lead} {figure(row[lead])}"
    text += f" against {reference.name}" if reference else ""
    if place not in found.splats:
        return text
    if pd.notna(worst := row[lead + WORST]):
        text += f", and {figure(worst)} in its worst view"
    if reference:
        text += f", at {row['size_mb'] / megabytes(reference):.0%} of the size"
    return text + _because(row)


def _of_gate(found: Scoring) -> str:
    table, bounds = found.table, str(found.request.gate)
    passed, beyond = table[table["passed"]], rows_beyond(table)
    if len(table) == 1:
        row = table.iloc[0]
        if row["passed"]:
            return f"{row['id']} passes ({bounds})"
        return f"{row['id']} fails: {row['breaches'] or 'it lacks a score'}{_because(row)}"
    text = f"{len(passed):,} of {len(table):,} files pass{'es' * (len(passed) == 1)} ({bounds})"
    if found.splats and len(passed):
        smallest = passed.sort_values("size_mb").iloc[0]
        return (
            f"{text}; the smallest that does is {smallest['id']}, at {smallest['size_mb']:.3g} MB"
        )
    return f"{text}; the first to fail is {beyond[0]}" if beyond else text


def _because(row: Any) -> str:
    return f". Likely cause: {row['causes']}" if row.get("causes") else ""
