"""JSON responses, and errors in the shape that Rasa's clients expect."""

import logging
import traceback
from http import HTTPStatus
from typing import Any

import orjson
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from slu_allennlp import __version__
from slu_allennlp.core.errors import SluError

logger = logging.getLogger(__name__)
# Rasa's name for 401, and a name for 413 that is the same in every version of Python.
_REASONS = {401: "NotAuthenticated", 413: "ContentTooLarge"}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return orjson.dumps(content)


def failure(error: Exception) -> Response:
    if isinstance(error, SluError):
        error = HTTPException(400, str(error))
    elif not isinstance(error, HTTPException):
        # The exception's message is left out, as it may quote the caller's text.
        stack = "".join(traceback.format_tb(error.__traceback__))
        logger.error("A request failed with %s:\n%s", type(error).__name__, stack)
        error = HTTPException(500, f"the server failed with {type(error).__name__}; see its log")
    code = error.status_code
    body: dict[str, Any] = {
        "version": __version__,
        "status": "failure",
        "message": error.detail,
        "reason": _REASONS.get(code) or HTTPStatus(code).phrase.replace(" ", ""),
        "details": {},
        "help": None,
        "code": code,
    }
    return Json(body, code, error.headers)
