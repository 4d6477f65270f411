import pytest

from experiment.design.study import Study
from experiment.design.variations import VARIATIONS
from experiment.study_file.cutting import Cut
from experiment.study_file.toml_text import key_lines
from tests.design.studies import EIGHT, ONE, PAPER, refusal


def standard(notes, key="C major"):
    return f'[[standards]]\nnotes = "{notes}"\nkey = "{key}"\n'


@pytest.mark.parametrize(
    ("text", "place", "remedy"),
    [
        ("", "my.toml: The study has no melodies", "based_on"),
        ('based_on = "replica"', "line 1, based_on", "replication"),
        (ONE + "postions = [3]", "line 2, postions", "Did you mean `positions`?"),
        (ONE + "bpm = 90", "line 2, bpm", "Did you mean `tempo`?"),
        (ONE + "scale = 7", "line 2, scale", "below it: lowest, highest, labels"),
        (ONE + "Tempo = 90", "line 2, Tempo", "Did you mean `tempo`?"),
        (ONE + "[scale]\nheighest = 7", "line 3, scale.heighest", "Did you mean `highest`?"),
        (standard(PAPER) + "tempo = 90", "line 4, standards[1].tempo", "top of the file"),
        (ONE + "target = 9", "line 2, target", "table `recruitment`"),
        (ONE + "format = 2", "line 2, format", "Upgrade"),
        (ONE + 'name = "../x"', "line 2, name", "letters from a to z"),
        (ONE + 'name = "x\\n"', "line 2, name", "letters from a to z"),
        (ONE + "tempo = 4", "line 2, tempo", "Write 20 or more."),
        (ONE + "tempo = nan", "line 2, tempo", "number"),
        (ONE + "repeats = true", "line 2, repeats", "whole number"),
        (ONE + "steps = [\n1,\n0,\n]", "line 4, steps[2]", "identical_checks"),
        (ONE + "steps = [0]", "line 2, steps[1]", "identical_checks"),
        (ONE + "steps = [1, 2, 1]", "line 2, steps", "1 is listed twice"),
        (ONE + "steps = []", "line 2, steps", "empty"),
        (ONE + "positions = [9]", "line 2, positions", "Standard 1 has 8 notes"),
        (ONE + "changes = 3", "line 2, changes", "List more positions"),
        (ONE + "changes = [1, 2]\nvariants = 1", "line 3, variants", "Raise it to 2"),
        (ONE + 'blocks = "key"', "line 2, blocks", '"mode", "condition"'),
        (ONE + "blocks = 25", "line 2, blocks", "Write 24 or less."),
        (ONE + "subsets = 13", "line 2, subsets", "Write 12 or less."),
        (ONE + "repeats = 25", "line 2, repeats", "Write 24 or less."),
        (ONE + 'metre = "4/5"', "line 2, metre", '"6/8"'),
        (ONE + 'clicks = "1010"', "line 2, clicks", "X for strong"),
        (ONE + "scale.highest = 100", "scale", "2 to 11 points"),
        (ONE + '[scale]\nlabels = { 7 = "Top" }', "line 2, scale", "widen the scale"),
        (EIGHT + "sets = [[4, 3]]", "line 2, sets[1]", "Use -3 or 4"),
        (EIGHT + "sets = [[4, -3, 4]]", "line 2, sets[1]", "one for each standard"),
        (EIGHT + "sets = [[4]]", "line 2, sets", "Nobody would hear transposition -3"),
        (EIGHT + "sets = [[4, -3], [4, -3, 4, -3]]", "line 2, sets", "the same"),
        (EIGHT + "sets = [[4]]\ntranspositions = 4", "line 2, sets", "Remove `sets`"),
        (standard("C4 D4 E F4 G4"), "line 2, standards[1].notes: Note 3", "C4 is middle C"),
        (standard(PAPER, "H dur"), "line 3, standards[1].key", '"C major"'),
        (standard("tune.mid"), "line 2, standards[1].notes", "not among the uploaded files"),
        (standard(PAPER) * 2, "line 4, standards[2]", "same melody as standard 1"),
        (standard("C4 D4 Eb4 B3 C4", "C minor"), "Note 4, B3", 'key = "C harmonic minor"'),
        (standard("C7 D7 E7 F7 G7"), "line 1, standards[1]", "(A0 to C8) cannot play"),
        (standard("C9 D9 E9 F9 G9"), "line 1, standards[1]", "cannot play"),
        ('pairs = [{ standard = "C4", comparison = "C0" }]', "pairs[1]", "needs C0"),
        ('pairs = [{ standard = "C4" }]', "line 1, pairs[1].comparison", "missing"),
        (ONE + "title = “Mine”", "line 2: This is not valid TOML", "curly quotes"),
        (ONE + "tempo\xa0= 90", "line 2: This is not valid TOML", "special space"),
        (ONE + "pause = 1,5", "line 2: This is not valid TOML", "decimal point"),
        (ONE + "pause = 1\npause = 2\n", "line 3: This is not valid TOML", "already set"),
        (ONE + 'bank = "C:\\Music\\a.bank"', "line 2: This is not valid TOML", "Write /"),
        (ONE + "steps = [1, 2", "line 2: This is not valid TOML", "left open"),
    ],
)
def test_one_mistake_gets_one_line_with_its_place_and_remedy(text, place, remedy):
    message = refusal(text)
    assert message.startswith("my.toml")
    assert place in message
    assert remedy in message
    assert "\n" not in message


def test_notes_too_dense_to_mix_are_found_before_anybody_listens():
    notes = " ".join(["C4:1/1000"] * 400)
    assert "would clip" in refusal(standard(notes))


def test_all_mistakes_are_told_at_once_in_the_order_of_the_file():
    text = f'pause = -1\npositions = [4, 9]\ntitel = "x"\n{standard(PAPER) * 2}'
    heading, *lines = refusal(text).splitlines()
    assert heading == "my.toml has 5 mistakes."
    places = [line.split(": ")[0].removeprefix("my.toml, line ") for line in lines]
    assert places == ["1, pause", "2, positions", "2, positions", "3, titel", "7, standards[2]"]


def test_a_misspelt_key_does_not_cause_further_complaints():
    assert "\n" not in refusal("postions = [1]\n" + standard("C4 D4"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"standard,comparison\nC4,D4\n\nC4,D\n", "pairs.csv, row 4, comparison: Note 1"),
        (b"standard,comparison\nC4,\n", "pairs.csv, row 2, comparison: This key is missing"),
        (b"standard,comparison\nC4,D4,E4\n", "pairs.csv, row 2, column 3: This row has more cells"),
        (b"first,second\nC4,D4\n", "the columns standard and comparison"),
        (b"standard,comparison\nC4,caf\xe9.mid\n", '"café.mid" is not among the uploaded files'),
    ],
)
def test_a_mistake_in_a_table_of_pairs_is_placed_in_that_table(table, message):
    told = refusal('pairs = "pairs.csv"', pairs_csv=table)
    assert message in told
    assert "\n" not in told


def test_a_secret_is_not_repeated_in_a_message():
    assert "SECRET" not in refusal(ONE + 'recruitment.sona_url = "http://x?credit_token=SECRET"')


def test_lines_are_found_past_strings_comments_and_nesting():
    lines = key_lines(
        'a = """\nb = 1\n[c]"""  # b = [\n'
        "b = [\n  { p = [1, 2], q.r = 1.5 },\n  '#]',\n]\n"
        '[[t]]\n"k" = 1979-05-27 07:32:00\n[[t]]\nk = -1e+3\n[u.v]\nw = {}\n'
    )
    wanted = {
        ("a",): 1, ("b",): 4, ("b", 0, "p", 1): 5, ("b", 0, "q", "r"): 5, ("b", 1): 6,
        ("t", 0, "k"): 9, ("t", 1): 10, ("t", 1, "k"): 11, ("u", "v", "w"): 13,
    }  # fmt: skip
    assert wanted.items() <= lines.items()
    assert ("c",) not in lines


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("participants = 30", "write `target` under [recruitment]"),
        ("recruitment.participants = 30", "Did you mean `target`?"),
        ("colour = 3", "lists them all"),
        ('pairs = [{ standard = "C4", comparison = "D4", hard = true }]', "under `labels`"),
    ],
)
def test_an_unknown_key_gets_no_far_fetched_guess(keys, remedy):
    assert remedy in refusal(ONE + keys)


@pytest.mark.parametrize(
    "keys",
    [
        'language = "Français"',
        'questions = [{ name = "Âge", kind = "number", prompt = "?" }]',
        'questionnaires = [{ name = "Gold-MSI", items = [{ item = "?", text = "?" }] }]',
        'recruitment.groups."6+" = { question = "age", min = 6 }',
    ],
)
def test_a_text_of_the_wrong_form_gets_a_remedy_in_words(keys):
    message = refusal(f'based_on = "replication"\n{keys}')
    assert "such as" in message or "letters" in message
    assert not {"^", "$", "{"} & set(message)


def test_no_key_is_left_to_pydantics_message_for_patterns():
    for model in Study, Cut, *VARIATIONS.values():
        assert "'pattern':" not in repr(model.__pydantic_core_schema__)
