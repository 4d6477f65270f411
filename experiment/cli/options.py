"""What several commands share."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

instance_option = click.option(
    "--instance",
    type=click.Path(file_okay=False, path_type=Path),
    default="instance",
    show_default=True,
    help="The folder of the database and the audio cache.",
)


def study_name(study: str) -> str:
    """The name under which a STUDY argument, which may be a file, is kept in an instance."""
    from experiment.study_file.loading import load_study

    return load_study(study).study.name if study.lower().endswith(".toml") else study


@contextmanager
def importing() -> Iterator[None]:
    """For a command's imports. They make no garbage, and looking for it takes a fifth of them."""
    # On matrices as small as ours, more threads only spin, and take cores from a running server.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
