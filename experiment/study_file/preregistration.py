"""A study's design, sample, exclusion rules and planned models, written down before its data."""

import json
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from experiment.design.columns import table_columns
from experiment.design.participation.quality import ALWAYS_EXCLUDED, FAST_MS, FLAGS
from experiment.design.participation.recruitment import AnswerRule
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.files.writing import FileKind
from experiment.study_file.checking import Check, check_study
from experiment.study_file.loading import StudyFile
from experiment.study_file.publishing import short_toml
from experiment.version import __version__
from experiment.words import counted, listed

_TITLE = "# Preregistration of the melodylab study "
_TO_FILL_IN = "[Write here what you expect to find, and why.]"
_HASH = re.compile(r"Design hash\W+([0-9a-f]{64})\b")
_MARKUP = re.compile(r"([\\`*_\[\]<>|#&])")


def preregistration_hash(study: Study) -> str:
    """A hash of the design, the sample, the exclusion rules, the labels and planned moderators."""
    exclusion = study.exclusion.model_dump(mode="json", exclude_defaults=True)
    exclusion["on"] = sorted(study.exclusion.on)
    screening = study.headphones.tests if study.headphones.screen_out else ()
    sample = study.recruitment.public(), list(study.recruitment.groups), screening
    labels = [entry.labels for entry in study.entries]  # each is a planned test
    parts = [study.fingerprint(), sample, exclusion, labels, sorted(study.moderators)]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def registered_hash(text: str) -> str:
    """The hash in a preregistration's text. Raises InputError if it has none."""
    if not (found := _HASH.search(text)):
        raise InputError(
            'This is not a preregistration from melodylab: no line gives the "Design hash".'
        )
    return found[1]


def preregistration(study_file: StudyFile, models: Sequence[str]) -> str:
    """The preregistration as Markdown. `models` are paragraphs on the planned analysis."""
    study = study_file.study
    public = study.recruitment.model_validate(study.recruitment.public())
    toml = short_toml(study.model_copy(update={"recruitment": public}))
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", toml)))
    parts = [
        _TITLE + study.name,
        f"Design hash: `{preregistration_hash(study)}`",
        f"The hash covers the stimuli, the procedure, the sample, the exclusion rules and the "
        f"planned moderators, as melodylab {__version__} read them. Given this file, the report "
        "says whether the data were collected with the same design.",
        "## Hypotheses",
        _TO_FILL_IN,
        "## Design",
        *_design(study_file, check_study(study_file)),
        "## Sample",
        *_sample(study),
        "## Exclusion rules",
        *_exclusion(study),
        "## Planned models",
        *models,
        "## The study file",
        f"{fence}toml\n{toml}{fence}",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def write_preregistration(path: Path, text: str) -> None:
    """Write it whole. It replaces only an earlier one to which nobody has added hypotheses."""

    def is_a_draft(file: BinaryIO) -> bool:
        start = file.read(2000).decode(errors="replace")
        return start.startswith(_TITLE) and f"\n{_TO_FILL_IN}\n" in start

    FileKind("a preregistration without hypotheses", is_a_draft).write(path, text)


def _design(study_file: StudyFile, check: Check) -> Iterator[str]:
    study, columns = study_file.study, table_columns(study_file.plan)
    choices = listed((_plain(c.value if study.is_scale else c.label) for c in study.choices), "or")
    kinds = listed(f"{count} {kind}" for kind, count in check.trial_types.items())
    prompt = _plain(study.words["rating_prompt"])
    yield (
        f"The task is {study.task}. In each trial a participant hears "
        f"{len(study.melody_labels)} melodies, and answers “{prompt}” "
        f"with {choices}. A run has {counted(check.trials, 'trial')} ({kinds}) in "
        f"{counted(check.blocks, 'block')}, and takes about {max(1, round(check.minutes))} min. "
        "Trials are shuffled within blocks for each participant."
    )
    yield f"There are {check.stimuli:,} stimuli, from {len(check.key_fits)} different melodies."
    yield check.provenance
    between = {name: levels for name, levels in check.factors.items() if len(levels) > 1}
    for heading, factors in (
        ("Each participant is assigned one level of these factors, evenly:", between),
        ("Each participant hears every level of these factors:", study.within),
    ):
        if factors:
            yield heading
            yield "\n".join(
                f"- `{name}`: {listed(map(_plain, levels))}. {columns[name].meaning}"
                for name, levels in factors.items()
            )


def _sample(study: Study) -> Iterator[str]:
    recruitment = study.recruitment
    if recruitment.target:
        yield f"Recruitment stops at {counted(recruitment.target, 'completed, included run')}."
    elif not recruitment.groups or not all(each.target for each in recruitment.groups.values()):
        yield "[The study file sets no target. Write here when recruitment will stop.]"
    if recruitment.groups:
        yield "People join the first of these groups that fits them, or are screened out:"
        yield "\n".join(
            f"- {_plain(name)}: {_rule(group)}." + f" Target: {group.target}." * bool(group.target)
            for name, group in recruitment.groups.items()
        )
    reasons = [_rule(rule) for rule in recruitment.screen_out]
    if study.headphones.tests and study.headphones.screen_out:
        reasons.append(f"they fail a headphone test ({listed(study.headphones.tests)})")
    if reasons:
        yield f"People are screened out before any trial if {listed(reasons, 'or')}."


def _exclusion(study: Study) -> Iterator[str]:
    rules = study.exclusion
    details = {
        "failed_checks": f" (more than {rules.allowed_failed_checks})",
        "fast_answers": f" (at least {rules.fast_share:.0%} within {FAST_MS} ms)",
    }
    yield "A participant is excluded for any of these:"
    flags = dict.fromkeys((*rules.on, *ALWAYS_EXCLUDED))
    yield "\n".join(f"- {FLAGS[flag]}{details.get(flag, '')}" for flag in flags)
    yield "Pilot runs, practice trials, attention checks and repeated trials are never modelled."


def _rule(rule: AnswerRule) -> str:
    return f"`{rule.question}` {_plain(str(rule).removeprefix(rule.question))}"


def _plain(text: object) -> str:
    """A lab's text, so that Markdown shows it as it is."""
    return _MARKUP.sub(r"\\\1", " ".join(str(text).split()))
