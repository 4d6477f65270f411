"""Reading what an export wrote."""

import csv


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def table(dataset, name):
    [path] = dataset.glob(f"data/*{name}_data.csv")
    return rows_of(path)


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
