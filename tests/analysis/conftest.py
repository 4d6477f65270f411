import pytest

from tests.analysis import sample_tables as tables


@pytest.fixture
def table(tmp_path):
    """Writes rows as a CSV file, and gives its path."""

    def write(rows, columns=None, name="ratings.csv", **dialect):
        return tables.write_rows(tmp_path / name, rows, columns, **dialect)

    return write


@pytest.fixture
def rows():
    """Four listeners on two standards, with only the columns that are not worked out."""
    kept = [*tables.NOTES_ONLY, "rating"]
    return [{name: row[name] for name in kept} for row in tables.simulate(4, standards=2)]
