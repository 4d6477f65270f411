"""An export is safe to publish, and safe to open in a spreadsheet."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment.design.participation.recruitment import Recruitment
from experiment.store.credentials import secret
from experiment.store.export.cells import Redactor, text_cell
from tests.store.export.reading import files_of, rows_of, table

RECRUITMENT = {
    "completion_code": "ALL-DONE-77",
    "prolific_code": "C1PROLIF",
    "prolific_no_consent_code": "C2NOCONS",
    "prolific_screened_out_code": "C3SCREEN",
    "sona_url": "https://lab.example/webstudy_credit.aspx?experiment_id=1&credit_token=Tok3nXYZ",
}
COMMENT = [{"name": "comment", "kind": "text", "prompt": "Anything to add?"}]
PROLIFIC = {
    "via": "prolific",
    "recruiter_id": "5f3a9c2b7d1e4f6a8b0c1d2e",
    "recruiter_study": "60aa11bb22cc33dd44ee55ff",
    "recruiter_session": "61ab12bc23cd34de45ef56fa",
}


def test_no_secret_is_exported_even_where_somebody_typed_it(site, melodylab, tmp_path):
    site.add(
        recruitment=RECRUITMENT,
        questions=COMMENT,
        consent={"text": "If you decline, enter C2NOCONS."},
        text={"declined": "Your code is ALL-DONE-77"},
    )
    visitor = site.visitor()
    typed = f"I am {PROLIFIC['recruiter_id'].upper()}. See /s/tiny#run={visitor.token}"
    visitor.start({"comment": typed}, **PROLIFIC).finish()
    pilot_link = f"/s/tiny?pilot={site.pilot_token}"
    site.visitor().start({"comment": pilot_link}, via="sona", recruiter_id="lab.id-4417").finish()
    site.sql("UPDATE runs SET excluded = true, exclusion_note = 'Same as LAB.ID-4417' WHERE id = 1")
    for out in ("out/dataset", "out/ratings.csv"):
        options = ["--out", tmp_path / out, "--typed-text", tmp_path / "out/typed.csv"]
        assert melodylab("export", "tiny", *options, "--instance", site.folder).exit_code == 0

    with site.inside():
        secrets = [secret("password"), secret("session_key"), site.pilot_token, visitor.token]
    secrets += [*RECRUITMENT.values(), "Tok3nXYZ", "lab.id-4417", *list(PROLIFIC.values())[1:]]
    for run in site.sql("SELECT personal_code, token_sha256 FROM runs"):
        secrets += run.values()
    files = files_of(tmp_path / "out")
    assert [(s, name) for s in secrets for name, data in files.items() if s.encode() in data] == []
    person = rows_of(tmp_path / "out/typed.csv")[0]
    assert person["comment"] == "I am [removed]. See /s/tiny#run=[removed]"
    assert person["exclusion_note"] == "Same as [removed]"


def test_typed_answers_and_notes_come_only_in_a_file_of_their_own(site, melodylab, tmp_path):
    site.add(questions=COMMENT)
    site.visitor().start({"comment": "I am Ada Quill"}).finish()
    site.visitor().start({}).finish()
    site.sql("UPDATE runs SET excluded = true, exclusion_note = 'Quill phoned' WHERE id = 1")
    command, typed = ["export", "tiny", "--instance", site.folder, "--out"], tmp_path / "typed.csv"
    assert "1 participant are left out" in melodylab(*command, tmp_path / "out/a.csv").stderr
    melodylab(*command, tmp_path / "out/dataset", "--typed-text", typed)
    assert [name for name, data in files_of(tmp_path / "out").items() if b"Quill" in data] == []
    [row] = rows_of(typed)
    assert (row["comment"], row["exclusion_note"]) == ("I am Ada Quill", "Quill phoned")
    assert row["participant"] == site.runs()[0].participant
    assert typed.stat().st_mode & 0o077 == 0


def test_ordinary_words_are_not_taken_for_codes():
    redact = Redactor([Recruitment(completion_code="TUNE", prolific_code="A")])
    assert redact("A tune, TUNEFUL, 7 of 10", {"7"}) == "A tune, TUNEFUL, 7 of 10"


def test_recruiter_ids_come_only_in_a_file_of_their_own(site, melodylab, tmp_path):
    site.add()
    site.visitor().consent(**PROLIFIC)  # replaced by the next, and not to be paid twice
    site.visitor().start(**PROLIFIC).finish()
    site.visitor().start(via="sona", recruiter_id="04567").rate(1, 1)
    site.visitor().start(via="sona", recruiter_id="891e3")
    site.visitor().start().finish()
    payment, dataset = tmp_path / "payment.csv", tmp_path / "dataset"
    result = melodylab(
        "export", "tiny", "--out", dataset, "--recruiter-ids", payment, "--instance", site.folder
    )
    assert "3 recruiter IDs" in result.stderr
    assert [(row["recruiter_id"], row["status"]) for row in rows_of(payment)] == [
        (PROLIFIC["recruiter_id"], "completed"),
        ("'04567", "unfinished"),
        ("'891e3", "unfinished"),
    ]
    assert rows_of(payment)[0]["participant"] == table(dataset, "ratings")[0]["participant"]
    assert payment.stat().st_mode & 0o077 == 0
    assert not any(PROLIFIC["recruiter_id"].encode() in data for data in files_of(dataset).values())


@pytest.mark.parametrize(
    ("out", "ids"),
    [("new", "new/data/ids.csv"), ("a.csv", "a.csv"), ("a.csv", "earlier/ids.csv")],
)
def test_recruiter_ids_are_refused_a_place_in_a_dataset(site, melodylab, tmp_path, out, ids):
    site.add()
    command = ["export", "tiny", "--instance", site.folder, "--out"]
    melodylab(*command, tmp_path / "earlier")
    result = melodylab(*command, tmp_path / out, "--recruiter-ids", tmp_path / ids)
    assert result.exit_code == 1
    dataset = tmp_path / ids.split("/")[0]
    assert ("named twice" if ids == out else f"outside the dataset {dataset}.") in result.stderr
    assert not (tmp_path / ids).exists()


def test_typed_text_is_guarded_in_both_tables(site, melodylab, tmp_path):
    choices = {"name": "years", "kind": "choice", "prompt": "=Years?", "choices": ["-1", "1-2"]}
    site.add(questions=[*COMMENT, choices])
    site.visitor().start({"comment": "=HYPERLINK(A1)", "years": "1-2"}).finish()
    site.visitor().start({"comment": "007", "years": "-1"})
    site.sql("UPDATE runs SET excluded = true, exclusion_note = '@SUM(A1)'")
    options = ["--out", tmp_path / "dataset", "--typed-text", tmp_path / "typed.csv"]
    melodylab("export", "tiny", *options, "--instance", site.folder)
    typed = rows_of(tmp_path / "typed.csv")
    people = table(tmp_path / "dataset", "participants")
    assert [row["comment"] for row in typed] == ["'=HYPERLINK(A1)", "'007"]
    assert [row["years"] for row in people] == ["'1-2", "-1"]
    assert typed[0]["exclusion_note"] == "'@SUM(A1)"


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", " +1", "-", "@a", "\tx", "04567", "891e3", "1E+5", "3/4", "12:30", "50%"),
        *(
            "$5",
            "MAR1",
            "3 May 2020 5 pm",
            "3 Okt",
            "5月3日",
            "TRUE",
            "123456789012345678901234",
            "'quoted",
        ),
    ],
)
def test_text_that_a_spreadsheet_would_change_gets_an_apostrophe(text):
    assert text_cell(text) == f"'{text}"


@pytest.mark.parametrize(
    "text",
    [
        "piano",
        "I played for 10 years",
        "5f3a9c2b7d1e4f6a8b0c1d2e",
        "",
        "v1",
        "stud111aaa",
        "grade 8",
    ],
)
def test_other_text_is_left_as_it_is(text):
    assert text_cell(text) == text


@given(st.text(st.characters(exclude_characters="\0")))
def test_taking_one_apostrophe_off_gives_the_text_back(text):
    assert text_cell(text).removeprefix("'") == text
