"""What the readers of scores share: a staff that notes are written on, one after another."""

from collections import defaultdict

from experiment.errors import InputError
from experiment.music.key import Mode
from experiment.music.piece import Bar, Part, Piece, Signature, Span
from experiment.music.spelling import NATURALS, Spelling

QUARTER = 2**10 * 3**3 * 5**2 * 7 * 11 * 13  # ticks; every usual note value is a whole number
MAX_STAVES = 200
MAX_SCORE_NOTES = 100_000  # in all the parts of one tune
TOO_MANY = (
    f"it has over {MAX_SCORE_NOTES:,} notes or {MAX_STAVES} parts. Export the melody's part alone."
)
CUT_SHORT = "the file is cut short. Export or download it again."

_TOUCHING = QUARTER // 1000  # a tie joins notes this close, as odd tuplets are rounded
_SPELLINGS = {fifths: Spelling.from_fifths(fifths) for fifths in range(-15, 20)}


class Staff:
    """One part of a score while it is read. It merges ties, and drops all endings but the last."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.time = 0  # ticks
        self.metre: tuple[int, int] | None = None
        self.key: Signature | None = None  # as written
        self.transposition = 0, 0  # from written to sounding pitch, in semitones and in fifths
        self.warnings: list[str] = []
        self.voices: defaultdict[int, list[Span]] = defaultdict(list)
        self.bars: list[Bar] = []
        self.signature: Signature | None = None  # as it sounds at the first note
        self._latest: dict[int, dict[int, int]] = {}  # by pitch and voice, the last note's index
        self._tied: set[tuple[int, int]] = set()  # pitches and voices
        self._ending: int | None = None

    def set_key(self, sharps: int, mode: Mode | None, *, preset: bool = False) -> None:
        """State the written key."""
        if self.signature and self.key and sharps != self.key.sharps:
            self.signature = self.signature._replace(until=min(self.time, self.signature.until))
        self.key = Signature(sharps, mode, preset)

    def set_metre(self, beats: int, unit: int) -> None:
        """State the metre of the bar that has just begun, or else of the next."""
        self.metre = (beats, unit) if 0 < beats < 100 and unit in (1, 2, 4, 8, 16, 32) else None
        if self.bars and self.bars[-1].start == self.time:
            self.bar_line(self.bars.pop().number)
        elif not self.bars:
            self.bar_line()

    def bar_line(self, number: int | None = None) -> None:
        """Start a bar. Bars without a metre are not kept."""
        if self.metre:
            self.bars.append(Bar(self.time, self.metre, number))

    def add(
        self,
        letter: int,
        alteration: int,
        octave: int,
        start: int,
        length: int,
        voice: int = 1,
        *,
        tied_from: bool = False,
    ) -> int:
        """Write a note, or lengthen the one that is tied to it. Returns the sounding pitch."""
        semitones, fifths = self.transposition
        pitch = 12 * (octave + 1) + NATURALS[letter] + alteration + semitones
        if not 0 <= pitch <= 127:
            raise InputError("a note is outside MIDI's range, from C-1 to G9.")
        if length <= 0:
            return pitch
        if not self._latest and self.key:
            self.signature = self.key._replace(sharps=_simplest(self.key.sharps + fifths))
        latest = self._latest.setdefault(pitch, {})
        if tied_from or (pitch, voice) in self._tied:
            self._tied.discard((pitch, voice))
            for own in (voice, *latest) if tied_from else (voice,):  # a tie may change its voice
                if own in latest and abs(self.voices[own][latest[own]].end - start) <= _TOUCHING:
                    self.lengthen(pitch, own, start + length - self.voices[own][latest[own]].end)
                    return pitch
        spelling = _SPELLINGS.get((2 * letter + 1) % 7 - 1 + 7 * alteration + fifths)
        spans = self.voices[voice]
        latest[voice] = len(spans)
        spans.append(Span(start, start + length, pitch, spelling))
        if len(spans) > MAX_SCORE_NOTES or len(self.voices) > MAX_STAVES:
            raise InputError(TOO_MANY)
        return pitch

    def tie(self, pitch: int, voice: int) -> None:
        """Tie a voice's last note of a sounding pitch to the next."""
        self._tied.add((pitch, voice))

    def lengthen(self, pitch: int, voice: int, ticks: int) -> None:
        """Make a voice's last note of a sounding pitch longer or shorter."""
        spans, index = self.voices[voice], self._latest[pitch][voice]
        spans[index] = spans[index]._replace(end=spans[index].end + ticks)

    def start_ending(self, *, first: bool) -> None:
        """Start a first ending, or a later one, which takes the place of the one before."""
        if not first and self._ending is not None:
            self._rewind(self._ending)
        self._ending = self.time

    def _rewind(self, time: int) -> None:
        self.time = time
        for voice, spans in self.voices.items():
            while spans and spans[-1].start >= time:
                self._latest[spans.pop().pitch].pop(voice, None)
            if spans:
                self._latest[spans[-1].pitch][voice] = len(spans) - 1
                if spans[-1].end > time:  # it was tied into the ending
                    spans[-1] = spans[-1]._replace(end=time)
                    self.tie(spans[-1].pitch, voice)
        while self.bars and self.bars[-1].start > time:
            self.bars.pop()


def piece_of(staves: list[Staff]) -> Piece:
    """The piece whose parts are these staves, from the top down."""
    parts = []
    for number, staff in enumerate(staves, start=1):
        voices = [spans for _, spans in sorted(staff.voices.items()) if spans]
        parts += [
            Part(
                {"part": number, "voice": voice},
                spans,
                staff.name,
                staff.bars,
                staff.signature,
                warnings=tuple(staff.warnings),
            )
            for voice, spans in enumerate(voices, start=1)
        ]
    if len(parts) > MAX_STAVES or sum(len(part.spans) for part in parts) > MAX_SCORE_NOTES:
        raise InputError(TOO_MANY)
    return Piece(parts, QUARTER)


def _simplest(sharps: int) -> int:
    """A transposed signature may have too many accidentals to be written."""
    return sharps if abs(sharps) <= 7 else (sharps + 6) % 12 - 6
