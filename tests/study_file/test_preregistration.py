from experiment.study_file.loading import load_study, read_published
from experiment.study_file.preregistration import preregistration_hash, registered_hash
from experiment.study_file.publishing import study_toml
from tests.design.studies import ONE, load


def test_it_states_the_design_the_sample_the_rules_and_the_models(melodylab, tmp_path):
    file, document = tmp_path / "my.toml", tmp_path / "plan.md"
    file.write_text(
        ONE + 'moderators = ["tempo"]\nbetween.tempo = [80, 160]\nexclusion.on = ["one_rating"]\n'
        '[recruitment]\ntarget = 40\nprolific_code = "SECRET"'
    )
    assert melodylab("check", file, "--preregistration", document).exit_code == 0
    text, study = document.read_text(encoding="utf-8"), load_study(str(file)).study
    for part in "`tempo`: 80 and 160", "stops at 40", "- one rating throughout", "24 trials":
        assert part in text
    assert "`tempo`" in text.split("## Planned models")[1].split("## The study file")[0]
    assert "SECRET" not in text
    assert registered_hash(text) == preregistration_hash(read_published(study_toml(study)))
    again = load(text.split("```toml\n")[1].removesuffix("```\n")).study
    assert preregistration_hash(again) == registered_hash(text)


def test_it_never_replaces_hypotheses_or_another_file(melodylab, tmp_path):
    document = tmp_path / "plan.md"
    for _ in range(2):
        assert melodylab("check", "demo", "--preregistration", document).exit_code == 0
    draft = document.read_text(encoding="utf-8")
    for text in draft.replace("[Write here what you expect", "Contour matters"), "# Notes":
        document.write_text(text, encoding="utf-8")
        assert melodylab("check", "demo", "--preregistration", document).exit_code == 1
        assert document.read_text(encoding="utf-8") == text


def test_the_hash_covers_what_was_planned_and_not_the_wording():
    def hash_of(keys):
        return preregistration_hash(load(ONE + keys).study)

    planned = (
        "",
        "tempo = 90",
        "moderators = ['age']",
        "recruitment.target = 9",
        "exclusion.on = ['unfinished']",
    )
    assert len(set(map(hash_of, planned))) == len(planned)
    assert hash_of('title = "Other"\nrecruitment.prolific_code = "X"') == hash_of("")


def test_a_label_cannot_be_changed_unnoticed():
    labels = "{}", "{ shape = 1 }", "{ shape = 2 }", "{ span = 1 }"
    studies = (load(ONE.replace(" }", f", labels = {each} }}")).study for each in labels)
    assert len(set(map(preregistration_hash, studies))) == len(labels)
