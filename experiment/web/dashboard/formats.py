"""Times and counts as the dashboard's templates write them."""

import re
import time

from markupsafe import Markup, escape

from experiment.words import counted


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it, as in "12 min"."""
    minutes = round(seconds / 60)
    if round(seconds) < 60:
        text = f"{max(0, round(seconds))} s"
    elif minutes < 60:
        text = f"{minutes} min"
    elif minutes < 48 * 60:
        text = f"{minutes // 60} h {minutes % 60} min"
    else:
        text = f"{minutes // 1440} days"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def ago(moment: float) -> str:
    """How long ago a moment was."""
    seconds = time.time() - moment
    return "just now" if seconds < 60 else f"{duration(seconds)} ago"


def utc(moment: float) -> str:
    """A moment's date and time, to the minute."""
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(moment))


def figure(number: float) -> str:
    """A number with a true minus sign, and at most two decimals."""
    return f"{round(number, 2):.10g}".replace("-", "−")


def cell(value: object) -> str:
    """A table's value of any kind, short enough to show."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return figure(value)
    text = "" if value is None else str(value)
    return text if len(text) <= 40 else f"{text[:39]}…"


def words(name: str) -> str:
    """A name such as `block_order` as a heading: "Block order"."""
    return name.replace("_", " ").capitalize()


def with_code(message: str) -> Markup:
    """A message as the commands print it, with its `code` set as such."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


FILTERS = {
    "with_code": with_code,
    "counted": counted,
    "words": words,
    "cell": cell,
    "duration": duration,
    "ago": ago,
    "utc": utc,
    "figure": figure,
    "thousands": "{:,}".format,
}
