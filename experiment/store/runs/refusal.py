"""Why a participant's request was not carried out. The page chooses its words by the reason."""

from typing import Literal

from experiment.errors import InputError

NotAdmitting = Literal["full", "paused", "closed", "pilots_only"]
NoRun = Literal["bad_link", "reissued", "erased", "replaced"]
Reason = NotAdmitting | NoRun | Literal["invalid", "conflict", "known_id", "too_many"]


class Refused(InputError):
    """A request that changed nothing. `reason` is for the page, and the message for a person."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason
