"""What a request gets when it cannot be carried out, and what the log is told."""

import traceback

from flask import Flask, current_app, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, OperationalError
from sqlalchemy.exc import TimeoutError as NoFreeConnection
from sqlalchemy.orm.exc import ObjectDeletedError
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from experiment.store.database import InstanceMoved
from experiment.store.runs.refusal import Refused
from experiment.web.participant.api import refused


def add_error_handlers(app: Flask) -> None:
    """Answer every failure with a message that its reader can act on."""
    app.register_error_handler(ValidationError, _malformed)
    for failure in (DBAPIError, NoFreeConnection, InstanceMoved):
        app.register_error_handler(failure, _unavailable)
    for mistake in (IntegrityError, DataError):  # ours, so trying again would not help
        app.register_error_handler(mistake, _unexpected)
    app.register_error_handler(ObjectDeletedError, _erased_meanwhile)
    app.register_error_handler(RequestEntityTooLarge, _too_large)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Exception, _unexpected)


def log_failure(task: object, error: Exception) -> None:
    """Most errors quote the values that they tripped on, which may be IDs, answers or secrets."""
    if isinstance(error, OperationalError):
        current_app.logger.error("%s: the database is unavailable: %s", task, error.orig)
        return
    if isinstance(error, InstanceMoved):
        current_app.logger.error("%s: %s", task, error)
        return
    frames = "".join(traceback.format_tb(error.__traceback__))
    impersonal = type(error) is RuntimeError or isinstance(error, OSError | ImportError | NameError)
    detail = error if impersonal else "(its message is kept out of the log)"
    current_app.logger.error("%s failed:\n%s%s: %s", task, frames, type(error).__name__, detail)


def _malformed(error: ValidationError) -> ResponseReturnValue:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"])) or "The request"
    return refused(Refused("invalid", f"{place}: {first['msg']}"))


def _erased_meanwhile(_error: ObjectDeletedError) -> ResponseReturnValue:
    return refused(Refused("bad_link", "This has just been erased."))


def _too_large(error: RequestEntityTooLarge) -> ResponseReturnValue:
    megabytes = (request.max_content_length or 0) / 1e6
    return _message(413, "Too large", f"At most {megabytes:.3g} MB can be sent here.")


def _unexpected(error: Exception) -> ResponseReturnValue:
    log_failure(request.endpoint, error)
    return _http_error(InternalServerError())


def _unavailable(error: Exception) -> ResponseReturnValue:
    log_failure(request.endpoint, error)
    advice = "Please try again."
    if isinstance(error, InstanceMoved):
        advice = "The server's data folder was moved or deleted, and the server must be restarted."
    return _message(503, "Not available", f"Nothing can be saved just now. {advice}")


def _http_error(error: HTTPException) -> ResponseReturnValue:
    return _message(error.code or 500, error.name, error.description or "")


def _message(status: int, heading: str, message: str) -> ResponseReturnValue:
    if request.blueprint == "run":
        return {"message": message}, status
    return render_template("message.html", heading=heading, message=message), status
