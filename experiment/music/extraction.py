"""One melody from a piece: its line, laid out in the file's bars and in the file's key."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, zip_longest
from operator import sub

from experiment.errors import InputError
from experiment.music.key import Key, estimate_key, estimate_mode, key_fits
from experiment.music.melody import MAX_LENGTH, MAX_NOTES, ROUNDING, Barring, Melody, Note
from experiment.music.piece import Bar, Part, Piece, Rhythm, Signature, Span
from experiment.music.voices import Choice, single_line

MAX_QUARTERS = 100_000  # from the start of a file to its last note
CLEARLY_BETTER = 0.1  # a difference between two keys' correlations with a melody


def melody_of(piece: Piece, choice: Choice) -> Melody:
    """The chosen voice. Time counts from the bar line at or before its first note."""
    line, parts, of_voices = single_line(piece, choice, partial(_bar_number, piece))
    if len(line) > MAX_NOTES:
        raise InputError(f"it has over {MAX_NOTES:,} notes. Export a shorter passage.")
    if line[-1].end > MAX_QUARTERS * piece.quarter:
        raise InputError(f"it lasts over {MAX_QUARTERS:,} quarter notes. Export less of it.")
    sections = _sections(parts[0].bars, piece)
    main = _main_section(sections, line, piece)
    bar = _bar_ticks(main, piece)
    origin = main.start + (line[0].start - main.start) // bar * bar
    line = [Span(start - origin, end - origin, pitch, name) for start, end, pitch, name in line]
    if piece.transcribe:
        rhythm = piece.transcribe(line, piece.quarter, main.metre)
    else:
        rhythm = _as_written(line, piece.quarter)
    notes = rhythm.notes
    if empty_bars := int((notes[0].onset + ROUNDING) * piece.quarter // bar):  # played early
        origin += empty_bars * bar
        notes = [Note(p, max(0, t - empty_bars * bar / piece.quarter), n) for p, t, n in notes]
    _check_lengths(notes)

    barred = rhythm.follows_bars and parts[0].bars
    first_bar, changes = (
        _barring(sections, main.metre, origin, notes, piece) if barred else (None, ())
    )
    spellings = tuple(span.spelling for span in line) if line[0].spelling else None
    melody = Melody(
        tuple(notes), main.metre, None, spellings, first_bar, changes, title=piece.title
    )
    remarks = [*of_voices, *(r for part in parts for r in part.remarks), *rhythm.remarks]
    remarks += _of_bars(melody)
    warnings = [*(w for part in parts for w in part.warnings), *rhythm.warnings]
    melody = replace(
        melody, remarks=tuple(dict.fromkeys(remarks)), warnings=tuple(dict.fromkeys(warnings))
    )
    if not (signature := parts[0].signature) or abs(signature.sharps) > 7:
        return melody
    in_key = bisect_left(line, signature.until - origin, key=lambda span: span.start)
    opening = melody.passage(range(in_key)) if 0 < in_key < len(line) else melody
    return melody.with_key(_key(signature, opening))


def _check_lengths(notes: list[Note]) -> None:
    times = [time for _, onset, length in notes for time in (onset, onset + length)]
    if max(map(sub, times[1:], times)) > MAX_LENGTH:
        raise InputError(f"a note or rest lasts over {MAX_LENGTH:,} quarter notes. Shorten it.")


def _as_written(line: list[Span], quarter: int) -> Rhythm:
    stops = [span.start for span in line[1:]] + [line[-1].end]
    return Rhythm(
        [
            Note(pitch, start / quarter, (min(end, stop) - start) / quarter)
            for (start, end, pitch, _), stop in zip(line, stops, strict=True)
        ]
    )


def _bar_ticks(bar: Bar, piece: Piece) -> int:
    return max(1, round(4 * bar.metre[0] * piece.quarter / bar.metre[1]))


def _bar_number(piece: Piece, part: Part, tick: int) -> int:
    first, *later = _sections(part.bars, piece)
    section = next((each for each in reversed(later) if each.start <= tick), first)
    return (section.number or 0) + (tick - section.start) // _bar_ticks(section, piece)


def _sections(bars: list[Bar], piece: Piece) -> list[Bar]:
    """The bar lines at which the metre or the count of bars starts afresh, all numbered."""
    bars = sorted({bar.start: bar for bar in bars}.values()) or [Bar(0, (4, 4))]
    first = bars[0]
    if len(bars) > 1:
        # MIDI can only write a pickup as a bar in a shorter metre.
        full = bars[1] if piece.transcribe else first
        if bars[1].start - first.start < _bar_ticks(full, piece):
            number = 0 if bars[1].number is None else bars[1].number - 1
            first = Bar(bars[1].start - _bar_ticks(full, piece), full.metre, number)
    sections = [first if first.number is not None else first._replace(number=1)]
    for bar, after in zip_longest(bars[1:], bars[2:]):
        last = sections[-1]
        length = _bar_ticks(last, piece)
        count, beyond = divmod(bar.start - last.start, length)
        if beyond and after and after.start - bar.start == length - beyond:
            continue  # a repeat sign or a line break in the middle of a bar
        counted = (last.number or 0) + count + (beyond > 0)
        number = counted if bar.number is None else bar.number
        if beyond or bar.metre != last.metre or number != counted:
            sections.append(bar._replace(number=number))
    return sections


def _main_section(sections: list[Bar], line: list[Span], piece: Piece) -> Bar:
    """The section whose bar lines the melody keeps, in the metre that has most notes."""
    starts = [span.start for span in line]
    firsts = [0, *(bisect_left(starts, section.start) for section in sections[1:]), len(line)]
    notes = dict(zip(sections, map(sub, firsts[1:], firsts), strict=True))
    if piece.transcribe:
        return max(reversed(sections), key=notes.__getitem__)
    in_metre: Counter[tuple[int, int]] = Counter()
    for section in sections:
        in_metre[section.metre] += notes[section]
    metre = in_metre.most_common(1)[0][0]
    return next(section for section in sections if section.metre == metre and notes[section])


def _barring(
    sections: list[Bar], metre: tuple[int, int], origin: int, notes: list[Note], piece: Piece
) -> tuple[int | None, tuple[Barring, ...]]:
    """The number of the first bar, and the places where the file departs from regular bars."""
    times = [(section.start - origin) / piece.quarter for section in sections]
    opening = max(0, bisect_left(times, notes[0].onset + ROUNDING) - 1)
    first = sections[opening]
    length = _bar_ticks(first, piece) / piece.quarter
    bars_before = int((notes[0].onset + ROUNDING - times[opening]) // length)
    number, start = (first.number or 0) + bars_before, times[opening] + bars_before * length
    # MIDI has no bar numbers of its own, and many programs begin with a pickup in a full bar.
    renumber = int(abs(notes[0].onset - start) < ROUNDING) - number if piece.transcribe else 0
    changes = [
        Barring(time, section.metre, (section.number or 0) + renumber)
        for time, section in zip(times[opening + 1 :], sections[opening + 1 :], strict=True)
        if time < notes[-1].end - ROUNDING
    ]
    if first.metre != metre or abs(start) > ROUNDING:
        changes.insert(0, Barring(start, first.metre, number + renumber))
    return number + renumber, tuple(changes)


def _of_bars(melody: Melody) -> Iterator[str]:
    """Remarks on written bars that differ from the regular ones that measures and clicks use."""
    if any(barring.metre != melody.metre for barring in melody.barrings):
        yield "The metre changes. Measures and clicks use {}/{}.".format(*melody.metre)
    for before, after in pairwise(melody.barrings):
        if after.start - before.bar_at(after.start).start > ROUNDING:
            yield (
                f"The bar before bar {after.number} does not add up, and was read as written. "
                "Measures and clicks count on in full bars."
            )
            break


def _key(signature: Signature, melody: Melody) -> Key | None:
    """The file's key, unless it is a program's preset and the notes speak against it."""
    sharps, mode, preset, _ = signature
    key = Key.with_signature(sharps, mode) if mode else estimate_mode(melody, sharps)
    if not preset:
        return key
    # Programs preset the major mode, and a signature without sharps or flats.
    rival = estimate_key(melody)
    outside, rivals_outside = _notes_outside(key, melody), _notes_outside(rival, melody)
    beaten = len(rivals_outside) < len(outside)
    if not (sharps or beaten):
        fits = key_fits(melody)
        # A tune that visits another key has notes of both, so the count alone cannot decide.
        has_its_notes = len(rivals_outside) == len(outside) or set(outside) - set(rivals_outside)
        ends_there = melody.pitches[-1] % 12 == rival.tonic
        beaten = bool(has_its_notes) and ends_there and fits[rival] > fits[key] + CLEARLY_BETTER
    if not beaten:
        return key
    if (rival.sharps - sharps) % 12 == 0:
        return replace(Key.with_signature(sharps, rival.mode), estimated=True)
    return key if sharps else None


def _notes_outside(key: Key, melody: Melody) -> list[int]:
    scale = {*key.scale, 11} if key.mode == "minor" else set(key.scale)
    return [pitch for pitch in melody.pitches if (pitch - key.tonic) % 12 not in scale]
