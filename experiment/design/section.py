"""The base of every table in a study file."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table that cannot be changed, and that refuses keys which it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
