"""What the dashboard's pages share: their guard, their errors, and whose data they show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from experiment.errors import InputError
from experiment.store.models import Source, Version
from experiment.store.runs.places import why_not_admitting
from experiment.store.runs.progress import Tally, tallies
from experiment.store.studies.versions import all_versions, plan_of
from experiment.web.dashboard.listing import Page, page_of
from experiment.web.security import is_public
from experiment.web.sign_in import guard

SOURCES: dict[Source, str] = {
    "participant": "Participants",
    "pilot": "Pilots",
    "simulated": "Simulated",
}


def new_blueprint(name: str, **limits: int) -> Blueprint:
    """A blueprint of dashboard pages: behind the sign-in, and showing InputError as a message."""
    blueprint = Blueprint(name, __name__, url_prefix="/dashboard")
    guard(blueprint, **limits)
    blueprint.register_error_handler(InputError, _explain)
    return blueprint


def _explain(error: InputError) -> ResponseReturnValue:
    return render_template("dashboard/problem.html", problem=str(error)), 422


def typed(field: str) -> str:
    """A form's text, without the one character that PostgreSQL refuses."""
    return request.form.get(field, "").replace("\0", "")


def summed(counts: Iterable[Tally]) -> Tally:
    """Several versions' counts, added up."""
    return Tally(*map(sum, zip(*counts, strict=True)))


@dataclass
class Scope:
    """One source's data in one version of a study. A page never mixes two."""

    version: Version
    source: Source = "participant"

    @classmethod
    def chosen(cls, name: str, choice: Mapping[str, str]) -> "Scope":
        """By `version` and `source`; without them, the current version's participants."""
        versions = {str(v.number): v for v in all_versions() if v.name == name}
        version = versions.get(choice.get("version") or next(iter(versions), ""))
        source = next((s for s in SOURCES if s == choice.get("source", "participant")), None)
        if version is None or source is None:
            abort(404, "There is no such study, version or source of data.")
        return cls(version, source)

    @cached_property
    def versions(self) -> list[Version]:
        """All the study's versions, beginning with the one that newcomers get."""
        return [version for version in all_versions() if version.name == self.version.name]

    @property
    def status(self) -> str:
        """Whether newcomers are admitted: "open", or the reason why not."""
        return why_not_admitting(self.versions[0], public=is_public()) or "open"

    @cached_property
    def factors(self) -> list[str]:
        """The names of the factors on which this version's participants differ."""
        return [name for name, levels in plan_of(self.version).factors.items() if len(levels) > 1]

    @cached_property
    def _tallies(self) -> dict[tuple[int, Source], Tally]:
        return tallies()

    def tally(self, source: Source | None = None, version: Version | None = None) -> Tally:
        """The counts of runs in one version; by default, those that the page shows."""
        return self._tallies[(version or self.version).id, source or self.source]

    def total(self, source: Source | None = None) -> Tally:
        """The counts of runs in all of the study's versions."""
        return summed(self.tally(source, version) for version in self.versions)

    def url(self, endpoint: str, **changes: Any) -> str:
        """A page of this study that shows the same data, but for the changes."""
        query: dict[str, Any] = {"version": self.version.number, "source": self.source} | changes
        if query["source"] == "participant":
            del query["source"]
        if len(self.versions) == 1:
            del query["version"]
        return url_for(endpoint, name=self.version.name, **query)

    def file_stem(self, *, one_version: bool = True) -> str:
        """The start of a download's name, which says when its data is not the participants'."""
        version = f"-v{self.version.number}" if one_version else ""
        source = "" if self.source == "participant" else f"-{self.source}"
        return self.version.name + version + source

    def render(self, template: str, **context: Any) -> str:
        """Render one of the dashboard's templates for this study."""
        context |= {"scope": self, "study": self.version.study, "sources": SOURCES}
        return render_template(f"dashboard/{template}.html", **context)


def asked_page(entries: Sequence[Any], size: int) -> Page:
    """The page of the list that the address names, or else the nearest that exists."""
    return page_of(entries, size, request.args.get("page", 1, type=int))
