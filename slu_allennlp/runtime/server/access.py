"""The optional token."""

from contextlib import suppress
from hmac import compare_digest
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from slu_allennlp.core.errors import SluError
from slu_allennlp.runtime.server.reading import read_json


class Guard:
    def __init__(self, token: str) -> None:
        # An empty token is most often an unset variable, which must not leave the server open.
        self._token = token.strip()
        if not self._token or not all("!" <= character <= "~" for character in self._token):
            raise SluError("the token must be one or more ASCII letters, digits or symbols")

    async def admit(self, request: Request) -> Any:
        """Returns the JSON of a POST, as the token may be in it, or refuses."""
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        # A token has no spaces, so any in the address are plus signs that were not escaped.
        in_query = request.query_params.get("token", "").replace(" ", "+")
        if self._is(in_query) or (scheme.lower() == "bearer" and self._is(bearer.strip())):
            return await read_json(request)
        # A Rasa assistant that calls a separate NLU server puts its token in the body.
        with suppress(SluError):
            payload = await read_json(request)
            if isinstance(payload, dict) and self._is(payload.get("token")):
                return payload
        problem = "the token is missing or wrong; send ?token=... or 'Authorization: Bearer ...'"
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})

    def _is(self, offered: Any) -> bool:
        return isinstance(offered, str) and compare_digest(offered.encode(), self._token.encode())
