from experiment.design.participation.quality import Exclusion, QualityMetrics

CAREFUL = QualityMetrics(completed=True, rated=192, varied=True, fast=95, failed_checks=0)


def test_a_careful_participant_has_no_flag():
    assert Exclusion().flags(CAREFUL) == []


def test_flags_exclude_only_where_the_study_says_so():
    careless = CAREFUL._replace(varied=False, fast=96, failed_checks=1)
    assert Exclusion().flags(careless) == ["failed_checks", "one_rating", "fast_answers"]
    assert Exclusion().reason(careless) == ""
    rules = Exclusion(on=["failed_checks", "one_rating"], allowed_failed_checks=1)
    assert rules.reason(careless) == "one rating throughout"


def test_a_few_trials_make_no_pattern():
    assert Exclusion().flags(QualityMetrics(False, 2, False, 2, 0)) == ["unfinished"]
