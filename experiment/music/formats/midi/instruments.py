"""What a synthesiser makes of each channel over time: drums or pitches, and in what tuning.

The messages are those of General MIDI 1 and 2, Roland's GS and Yamaha's XG.
"""

from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter
from typing import Generic, TypeVar

from experiment.music.formats.midi.events import BEND, CONTROL, SYSTEM_EXCLUSIVE, Event

DRUM_CHANNEL = 10  # channels count from 1, as on instruments
IN_TUNE = 0.1  # semitones: a bend this near a whole semitone makes another note

_BANK, _DATA, _PARAMETER_LOW, _PARAMETER_HIGH, _RESET, _MAKERS_PARAMETER = (
    0,
    6,
    100,
    101,
    121,
    (98, 99),
)
_NOTES_OFF = (120, 123, 124, 125, 126, 127)  # All Sound Off, All Notes Off, and changes of mode
_BEND_RANGE, _COARSE_TUNING = [0, 0], [0, 2]
_GM2_DRUMS, _GM2_MELODY, _XG_DRUMS = 120, 121, (126, 127)
_GS_CHANNELS = (10, *range(1, 10), *range(11, 17))

Value = TypeVar("Value")


class _Timeline(Generic[Value]):
    def __init__(self, initial: Value) -> None:
        self._ticks, self._values = [-1], [initial]

    def set(self, tick: int, value: Value) -> None:
        self._ticks.append(tick)
        self._values.append(value)

    def at(self, tick: float) -> Value:
        return self._values[bisect_right(self._ticks, tick) - 1]


class _Channel:
    def __init__(self, number: int) -> None:
        self.drums = _Timeline(number == DRUM_CHANNEL)
        self.tuning, self.bend = _Timeline(0), _Timeline(0.0)
        self.silences: list[int] = []
        self.parameter, self.bend_range = [127, 127], 2


class Instruments:
    """The settings of all channels, from the events of the tracks that play together."""

    def __init__(self, tracks: Iterable[list[Event]]) -> None:
        self._channels = {number: _Channel(number) for number in range(1, 17)}
        self._tuning = _Timeline(0)
        self._standard = "GM"
        kinds = (CONTROL, BEND, SYSTEM_EXCLUSIVE)
        events = [event for track in tracks for event in track if event[1] in kinds]
        self.are_preset = not events
        for tick, kind, number, data in sorted(events, key=itemgetter(0)):
            if kind == SYSTEM_EXCLUSIVE:
                self._system_exclusive(tick, data)
            elif kind == CONTROL:
                self._control(tick, self._channels[number], data[0], min(data[1], 127))
            else:
                channel = self._channels[number]
                channel.bend.set(tick, ((data[1] << 7 | data[0]) / 8192 - 1) * channel.bend_range)

    def plays_drums(self, channel: int, tick: int) -> bool:
        """Whether a note that starts then is a drum."""
        return self._channels[channel].drums.at(tick)

    def retuning(self, channel: int, start: int, end: int) -> int:
        """The whole semitones by which a note is moved. A bend counts only if it is held."""
        settings = self._channels[channel]
        bends = [settings.bend.at(start + share * (end - start)) for share in (0.25, 0.5, 0.75)]
        whole = round(bends[0])
        held = all(abs(bend - whole) <= IN_TUNE for bend in bends)
        return self._tuning.at(start) + settings.tuning.at(start) + whole * held

    def silenced(self, channel: int, start: int) -> int | None:
        """The tick of the next All Notes Off after a note starts."""
        silences = self._channels[channel].silences
        later = bisect_right(silences, start)
        return silences[later] if later < len(silences) else None

    def _control(self, tick: int, channel: _Channel, control: int, value: int) -> None:
        if control == _BANK:
            if value == _GM2_DRUMS or (value in _XG_DRUMS and self._standard != "GS"):
                channel.drums.set(tick, True)
            elif value == _GM2_MELODY or self._standard == "XG":
                channel.drums.set(tick, False)
        elif control in (_PARAMETER_HIGH, _PARAMETER_LOW):
            channel.parameter[control == _PARAMETER_LOW] = value
        elif control in _MAKERS_PARAMETER:
            channel.parameter = [127, 127]
        elif control == _DATA and channel.parameter == _BEND_RANGE:
            channel.bend_range = value
        elif control == _DATA and channel.parameter == _COARSE_TUNING:
            channel.tuning.set(tick, value - 64)
        elif control == _RESET:
            channel.bend.set(tick, 0.0)
        elif control in _NOTES_OFF:
            channel.silences.append(tick)

    def _system_exclusive(self, tick: int, data: bytes) -> None:
        match tuple(data[:9]):
            case (0x7F, _, 4, 4, _, semitones, *_):  # master coarse tuning
                self._tuning.set(tick, semitones - 64)
            case (0x41, _, 0x42, 0x12, 0x40, 0, 0x7F, *_):
                self._standard = "GS"
            case (0x41, _, 0x42, 0x12, 0x40, 0, 5, semitones, *_):  # master key shift
                self._tuning.set(tick, semitones - 64)
            case (0x41, _, 0x42, 0x12, 0x40, part, 0x15, drum_map, *_) if part >> 4 == 1:
                self._channels[_GS_CHANNELS[part & 15]].drums.set(tick, drum_map > 0)
            case (0x43, _, 0x4C, 0, 0, 0x7E, *_):
                self._standard = "XG"
            case (0x43, _, 0x4C, 0, 0, 6, semitones, *_):  # transpose
                self._tuning.set(tick, semitones - 64)
            case (0x43, _, 0x4C, 8, part, 7, mode, *_) if part < 16:
                self._channels[part + 1].drums.set(tick, mode > 0)
