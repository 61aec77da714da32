"""`gsiqa rate`."""

import shlex
from pathlib import Path

from waitress import create_server

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError
from gsiqa.io.files import locked
from gsiqa.io.tables.typeset import counted
from gsiqa.media.base import Preparation
from gsiqa.media.opener import Opener
from gsiqa.study.rating import plan
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.server import HOST, application
from gsiqa.study.rating.sitting import Sittings


def run(
    table: Path,
    root: str | None,
    columns: list[tuple[str, str]],
    sheet: str | None,
    votes: Path | None,
    practice: int,
    practice_table: Path | None,
    hidden_references: bool,
    group_size: int | None,
    groups: list[int] | None,
    background: str,
    port: int,
    seed: int,
) -> None:
    pairs = Pairs(Opener(Preparation(background=background)))
    listed = _items(StimulusTable.read(table, root, columns, sheet))
    if practice_table:
        examples = _items(StimulusTable.read(practice_table))
    else:
        examples = plan.spanning(listed, practice)
    if group_size is None:
        longest = max(map(pairs.seconds, listed))
        group_size = max(1, int(plan.GROUP_SECONDS / (longest + plan.VOTING_SECONDS)))
    twins = plan.hidden_references(listed) if hidden_references else []
    items = plan.grouped([*listed, *twins], group_size, seed)
    count = max(item.group for item in items)
    if groups and max(groups) > count:
        raise GsiqaError(f"--groups {max(groups)}: there are {count}, of up to {group_size} items.")
    items = [item for item in items if not groups or item.group in groups]

    folder = votes or table.parent / "votes"
    # Two servers would each write a rater's file from their own copy of it.
    with locked(folder / ".votes", f"Another gsiqa rate is taking votes into {folder}."):
        pairs.prepare([*examples, *items])
        app = application(Sittings([*examples, *items], folder, seed), pairs)
        try:
            server = create_server(app, host=HOST, port=port, max_request_body_size=4096)
        except OSError as error:
            raise GsiqaError(
                f"Cannot serve on port {port}: {error.strerror}. --port chooses another."
            ) from None
        shown = (f"{len(set(groups))} of " if groups else "") + counted(count, "group")
        afterwards = ["gsiqa", "mos", folder, "--table", table, *(["--root", root] if root else [])]
        print(f"{counted(len(items), 'item')} in {shown}, after {len(examples)} for practice.")
        print(f"For the scores: {shlex.join(map(str, afterwards))}")
        print(f"Open http://{HOST}:{server.effective_port}/ and stop with Ctrl+C.", flush=True)
        server.run()


def _items(stimuli: StimulusTable) -> list[plan.Item]:
    return plan.items_of(stimuli.manifest(labelled=False), stimuli.root)
