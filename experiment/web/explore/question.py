"""What the explore page asks, as the server hands it to the process that works out the answer."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

from experiment.measures.measures import MEASURES

MAX_UPLOAD_BYTES = 50_000_000
MAX_FILES = 2_000  # sent one by one; a zip may hold more
MAX_NOTES = 2_000
MAX_TEXT = 50_000

OWN_MODEL = "model"

Short = Annotated[str, Field(max_length=100)]


class Question(BaseModel):
    task: Literal["compare", "search"]
    standard: str = Field("", max_length=MAX_TEXT)
    standard_voice: Short = ""
    comparison: str = Field("", max_length=MAX_TEXT)
    comparison_voice: Short = ""
    key: Short = ""
    measure: str = "alignment"
    collection_voice: Literal["", "top"] = ""
    collection_hash: str = Field("", pattern=r"^([0-9a-f]{64})?$")  # of an earlier upload
    # By form field, the uploaded files' names. A name is only ever shown: see `saved_as`.
    uploads: dict[str, list[str]] = {}

    @field_validator("measure")
    @classmethod
    def _is_no_path(cls, measure: str) -> str:
        if measure not in (*MEASURES, OWN_MODEL):
            raise ValueError(f"Choose one of {', '.join(MEASURES)}.")
        return measure


def saved_as(field: str, number: int = 0) -> str:
    return f"{field}-{number}"
