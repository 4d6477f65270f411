"""Writers of small scores, which share nothing with the readers.

A tune is a list of bars of 4/4, and a bar a list of events. An event is a pitch (letter,
alteration and octave) or None, a length in quarter notes, and whether it is tied to the next.
"""

from fractions import Fraction

KEYS = {-3: "Eb", 0: "C", 2: "D", 5: "B"}  # by their sharps
RHYTHMS = ["1", "1/2 1/2", "3/4 1/4", "1/3 1/3 1/3", "1/4 1/4 1/2", "2/3 1/3", "1/8 7/8"]


def random_tune(rng, bars):
    tune, tied = [], None
    for _ in range(bars):
        tune.append([])
        for length in (Fraction(n) for _ in range(4) for n in rng.choice(RHYTHMS).split()):
            new = rng.choice("CDEFGAB"), rng.choice([0, 0, 0, 1, -1, 2, -2]), rng.randint(2, 6)
            pitch = tied or (new if rng.random() < 0.9 or len(tune[-1]) == 0 else None)
            tied = pitch if rng.random() < 0.15 else None
            tune[-1].append((pitch, length, bool(tied)))
    return tune


def expected_notes(tune):
    """The name, onset and length of each note, with ties merged."""
    notes, time, tied = [], Fraction(0), False
    for pitch, length, ties in (event for bar in tune for event in bar):
        if tied:
            notes[-1][2] += length
        elif pitch:
            letter, alteration, octave = pitch
            notes.append([f"{letter}{'#' * alteration}{'b' * -alteration}{octave}", time, length])
        time, tied = time + length, ties
    return [(name, float(onset), float(length)) for name, onset, length in notes]


def abc(tune, sharps):
    signature = dict.fromkeys("FCGDAEB"[: max(sharps, 0)], 1)
    signature |= dict.fromkeys("BEADGCF"[: max(-sharps, 0)], -1)
    lines, tied = ["X:1", "T:Random", "M:4/4", "L:1/8", f"K:{KEYS[sharps]}"], False
    for bar in tune:
        words, in_force = [], {}
        for pitch, length, ties in bar:
            word = "z"
            if pitch:
                letter, alteration, octave = pitch
                word = (
                    letter + "," * (4 - octave)
                    if octave < 5
                    else letter.lower() + "'" * (octave - 5)
                )
                if not tied and alteration != in_force.get(
                    (letter, octave), signature.get(letter, 0)
                ):
                    word = ("^" * alteration + "_" * -alteration or "=") + word
                    in_force[letter, octave] = alteration
            if length.denominator == 3:
                word, length = f"(3:2:1{word}", length * 3 / 2
            words.append(f"{word}{2 * length}{'-' * ties}")
            tied = ties
        lines.append(" ".join(words) + " |")
    return "\n".join([*lines, ""]).encode()


def kern(tune, sharps):
    values = {Fraction(3, 4): "8.", Fraction(7, 8): "8.."}
    lines, tied = ["**kern", f"*{KEYS[sharps].replace('b', '-')}:", "*M4/4"], False
    for number, bar in enumerate(tune, start=1):
        lines.append(f"={number}")
        for pitch, length, ties in bar:
            word = "r"
            if pitch:
                letter, alteration, octave = pitch
                word = letter * (4 - octave) if octave < 4 else letter.lower() * (octave - 3)
                word += "#" * alteration + "-" * -alteration
            word = f"{values.get(length) or 4 / length}{word}"
            lines.append(word + "]_"[ties] if tied else "[" * ties + word)
            tied = ties
    return "\n".join([*lines, "==", "*-", ""]).encode()


def musicxml(tune, sharps):
    measures, tied = [], False
    for bar in tune:
        measures.append("")
        for pitch, length, ties in bar:
            marks = '<tie type="stop"/>' * tied + '<tie type="start"/>' * ties
            measures[-1] += xml_note(pitch, 24 * length, marks)
            tied = ties
    return xml_score(measures, sharps=sharps, divisions=24)


def xml_note(pitch, duration, more=""):
    sound = "<pitch><step>{}</step><alter>{}</alter><octave>{}</octave></pitch>"
    sound = sound.format(*pitch) if pitch else "<rest/>"
    return f"<note>{sound}<duration>{duration}</duration>{more}</note>"


def xml_score(*parts, sharps=0, divisions=1):
    """Each part is a list of its measures' contents."""
    opening = (
        f"<attributes><divisions>{divisions}</divisions>"
        f"<key><fifths>{sharps}</fifths><mode>major</mode></key>"
        "<time><beats>4</beats><beat-type>4</beat-type></time></attributes>"
    )
    text = "<score-partwise>"
    for number, measures in enumerate(parts):
        bars = (
            f'<measure number="{n + 1}">{opening * (n == 0)}{m}</measure>'
            for n, m in enumerate(measures)
        )
        text += f'<part id="P{number}">{"".join(bars)}</part>'
    return (text + "</score-partwise>").encode()


WRITERS = {".musicxml": musicxml, ".krn": kern, ".abc": abc}
