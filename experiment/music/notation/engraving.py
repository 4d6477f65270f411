"""Staff notation as an SVG picture, engraved by verovio."""

import re
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from operator import attrgetter
from threading import Lock
from typing import Any

import verovio

from experiment.music.key import Key
from experiment.music.melody import ROUNDING, Melody
from experiment.music.notation.mei import write_mei

WIDE, NARROW = 1040, 300  # CSS pixels, for a laptop and for a phone
MAX_NOTES = 500
MAX_BARS = 250
BARS_AROUND = 2  # on each side of a passage

# The size in percent and the room between notes, for a narrow picture and for a wide one.
_COMPACT, _ROOMY = (40, 0.35), (52, 0.44)
_OPTIONS = {
    "inputFrom": "mei",
    "pageHeight": 60_000,
    "adjustPageHeight": True,
    "header": "none",
    "footer": "none",
    **{f"pageMargin{side}": 15 for side in ("Top", "Bottom", "Right")},
    "spacingSystem": 4,
    "spacingNonLinear": 0.5,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
}
_OPENING_TAG = re.compile(r'<svg width="(\d+)px" height="(\d+)px"[^>]*')
_ENGRAVING = Lock()  # a toolkit holds one piece at a time


def staff_svg(
    melody: Melody,
    key: Key | None = None,
    *,
    marked: Collection[int] = (),
    passage: range | None = None,
    width: int = WIDE,
) -> str:
    """A standalone SVG document on white paper, with staves that wrap at `width` CSS pixels.

    The key is the melody's own unless one is given. The notes whose indices are `marked` are
    coloured, and have a pointer above them. With a `passage`, only its bars and a few around them
    are drawn, all numbered, with a bracket over its notes. Played timing is rounded to note values.
    What goes past MAX_NOTES or MAX_BARS is cut, and the picture says so.
    """
    melody = melody.with_key(key)
    wanted = _around(melody, passage) if passage else range(len(melody))
    drawn = _opening(melody, wanted)
    shown = range(wanted.start, wanted.start + len(drawn))
    cut = shown != wanted or drawn.notes[-1].duration < melody.notes[shown[-1]].duration
    inside = range(passage.start, min(passage.stop, shown.stop)) if passage else range(0)
    mei = write_mei(
        drawn,
        {index - shown.start for index in marked},
        range(inside.start - shown.start, inside.stop - shown.start),
        remark=f"opening only, of {len(wanted):,} notes" if cut else "",
        ends=shown.stop == len(melody) and not cut,
    )
    margin = 12 * len(str(drawn.bar_of(-1))) + 5  # a line's bar number is centred on its edge
    return _engrave(mei, min(max(width, 200), 2000), margin)


def staff_html(
    melody: Melody,
    key: Key | None = None,
    *,
    alt: str,
    marked: Collection[int] = (),
    passage: range | None = None,
) -> str:
    """A `<picture>` that holds the staff itself, wrapped for a desktop and for a phone."""
    wide, narrow = (
        "data:image/svg+xml;base64,"
        + b64encode(
            staff_svg(melody, key, marked=marked, passage=passage, width=width).encode()
        ).decode()
        for width in (WIDE, NARROW)
    )
    phone = f'<source media="(max-width: 40em)" srcset="{narrow}">' if narrow != wide else ""
    return f'<picture>{phone}<img class="staff" src="{wide}" alt="{escape(alt)}"></picture>'


def _around(melody: Melody, passage: range) -> range:
    """The indices of the notes in the passage's bars and in BARS_AROUND on each side."""
    first, last = (melody.bar_at(melody.notes[index].onset) for index in (passage[0], passage[-1]))
    start = melody.bar_at(first.start - BARS_AROUND * first.bar_length).start
    stop = melody.bar_at(last.start + (BARS_AROUND + 1) * last.bar_length).start
    begin, end = (
        bisect_left(melody.notes, t - ROUNDING, key=attrgetter("onset")) for t in (start, stop)
    )
    return range(max(begin, passage.start - MAX_NOTES // 4), max(end, passage.stop))


def _opening(melody: Melody, indices: range) -> Melody:
    """As many of the notes as may be drawn."""
    part = melody.passage(indices[:MAX_NOTES])
    limit = part.notes[0].onset + MAX_BARS * min(each.bar_length for each in part.barrings)
    notes = [
        note._replace(duration=min(note.duration, limit - note.onset))
        for note in part.notes
        if note.onset < limit
    ]
    return replace(part, notes=tuple(notes), spellings=part.spelled[: len(notes)])


@lru_cache(maxsize=256)
def _engrave(mei: str, width: int, margin: int) -> str:
    scale, spacing = _ROOMY if width >= WIDE else _COMPACT
    options = {"scale": scale, "spacingLinear": spacing}
    options |= {"pageWidth": width * 100 // scale, "pageMarginLeft": margin}
    svg = _render(mei, options | {"adjustPageWidth": True})
    if svg.count('class="system"') > 1:  # only at full width are the lines justified
        svg = _render(mei, options | {"adjustPageWidth": False})
    # Verovio strokes its lines from a style sheet, which a content security policy may block.
    # The paper keeps the notes visible on a dark page, as under forced colours.
    paper = '<rect width="100%" height="100%" fill="white" stroke-width="0"/'
    return _OPENING_TAG.sub(
        rf'\g<0> viewBox="0 0 \1 \2" stroke="currentColor">{paper}', svg, count=1
    )


def _render(mei: str, options: dict[str, float]) -> str:
    with _ENGRAVING:
        toolkit = _toolkit()
        toolkit.setOptions(options)
        toolkit.resetXmlIdSeed(1)  # the same picture every time
        if not toolkit.loadData(mei):
            raise RuntimeError("verovio could not read the notation")
        return str(toolkit.renderToSVG())


@cache
def _toolkit() -> Any:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # Verovio's default path to its fonts is known only to the thread that imported it.
    toolkit.setResourcePath(str(files("verovio") / "data"))
    toolkit.setOptions(_OPTIONS)
    return toolkit
