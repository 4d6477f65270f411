"""The studies that come with melodylab: the built-ins, and examples to start from."""

from pathlib import Path
from typing import Any

from experiment.study_file.toml_text import parse_toml

FOLDER = Path(__file__).with_name("studies")
# Those that an empty instance is given.
BUILT_IN: tuple[str, ...] = ("replication", "replication-blocked", "evaluation", "demo")
EXAMPLES = {
    "contour-and-interval": "Same or different, with lures that keep or break the contour.",
    "errors-in-tunes": "Kinds of error in tunes from your own collection, on a 7-point scale.",
    "triads": "The odd one out among ten melodies, for a map of their similarity.",
    "musicians-and-tempo": "Musicians and non-musicians at two tempos, in German.",
    "many-standards": "The paper's design on 32 standards, of which each listener hears eight.",
}
SHIPPED = (*BUILT_IN, *EXAMPLES)


def example_text(name: str) -> str:
    """The study file of a built-in or an example."""
    return (FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def shipped_keys(name: str) -> dict[str, Any]:
    """The keys of a built-in or an example, with those of the study that it is based on."""
    keys = parse_toml(example_text(name), name)
    return shipped_keys(keys.pop("based_on")) | keys if "based_on" in keys else keys
