"""The ratings table: one row for each rating, with the columns that `design.columns` declares."""

import csv
import io
from collections.abc import Iterable
from operator import itemgetter
from typing import TextIO

from sqlalchemy import select

from experiment.design.columns import COLUMNS, STIMULUS_COLUMNS
from experiment.files.csv_writing import write_csv
from experiment.store.database import db
from experiment.store.export.cells import iso_time
from experiment.store.export.selection import Selection
from experiment.store.models import Run, Sound, Trial

_ROWS_AT_ONCE = 5000
_TRIAL_COLUMNS = {
    "rating": Trial.response,
    "block": Trial.block,
    "trial": Trial.number,
    "trial_type": Trial.type,
    "response_ms": Trial.response_ms,
    "replays": Trial.replays,
    "interruptions": Trial.interruptions,
    "focus_losses": Trial.focus_losses,
}


def stimulus_cells(sound: Sound) -> dict[str, object]:
    described = sound.columns or {}
    return {name: described.get(name) for name in STIMULUS_COLUMNS} | {"audio_sha256": sound.sha256}


def write_ratings(file: TextIO, selection: Selection) -> None:
    """Most cells belong to a run or a stimulus, and are turned into CSV once, not in every row."""
    write_csv(file, list(COLUMNS), [])
    if not selection.runs:
        return
    people = {run.id: _as_csv(selection.describe(run).values()) for run in selection.runs}
    sounds = {s.id: (_as_csv(stimulus_cells(s).values()), s.passing) for s in selection.stimuli}
    gathered = [*selection.describe(selection.runs[0]), *stimulus_cells(selection.stimuli[0])]
    gathered += [*_TRIAL_COLUMNS, "rated_at", "check_passed"]
    in_order = itemgetter(*map(gathered.index, COLUMNS))

    query = (
        select(Trial.run_id, Trial.sound_id, Trial.rated_at, *_TRIAL_COLUMNS.values())
        .where(Trial.run_id.in_(select(Run.id).where(selection.which)), Trial.response.is_not(None))
        .order_by(Trial.run_id, Trial.number)
        .execution_options(yield_per=_ROWS_AT_ONCE)
    )
    with db.session.connection().execute(query) as result:
        for rows in result.partitions():
            lines = []
            for run_id, sound_id, rated_at, *trial in rows:
                stimulus, passing = sounds[sound_id]
                passed = "" if passing is None else "true" if trial[0] in passing else "false"
                own = ["" if cell is None else str(cell) for cell in trial]
                cells = (*people[run_id], *stimulus, *own, iso_time(rated_at) or "", passed)
                lines.append(",".join(in_order(cells)) + csv.excel.lineterminator)
            file.write("".join(lines))


def _as_csv(cells: Iterable[object]) -> tuple[str, ...]:
    return tuple("" if cell in (None, "") else _quoted(cell) for cell in cells)


def _quoted(cell: object) -> str:
    text = io.StringIO(newline="")
    write_csv(text, [], [[cell]])
    return text.getvalue().strip(csv.excel.lineterminator)
