"""What an instance holds, as rows and as bytes."""

import subprocess

from sqlalchemy import select

from experiment.store.models import Table

ANSWER = [{"name": "comment", "kind": "text", "prompt": "Anything else?"}]


def all_rows(site):
    with site.inside() as session:
        return {
            name: session.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in Table.metadata.tables.items()
        }


def files_holding(folder, traces):
    """Searched by another process: closing a file here would drop SQLite's locks on it."""
    assert not any(b"\n" in trace for trace in traces)
    command = ["grep", "--recursive", "--files-with-matches", "--fixed-strings", "--file=-", folder]
    found = subprocess.run(
        command, input=b"\n".join(traces), capture_output=True, env={"LC_ALL": "C"}
    )
    return [line.removeprefix(f"{folder}/") for line in found.stdout.decode().splitlines()]
