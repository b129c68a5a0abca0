"""The routes, as an ASGI application."""

import hashlib
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter
from typing import Any

import orjson
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from slu_allennlp import __version__
from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.errors import SluError
from slu_allennlp.core.parser import Parser
from slu_allennlp.runtime.server.access import Guard
from slu_allennlp.runtime.server.batcher import Batcher
from slu_allennlp.runtime.server.metrics import Metrics
from slu_allennlp.runtime.server.openapi import OPERATIONS, Operation, document
from slu_allennlp.runtime.server.page import page_routes
from slu_allennlp.runtime.server.reading import at_index, read_json, utterance_of, utterances_of
from slu_allennlp.runtime.server.responses import Json, failure

type Handler = Callable[[Request, Any], Awaitable[Response]]


def create_app(
    parser: Parser, name: str = "model", token: str | None = None, origins: Sequence[str] = ()
) -> Starlette:
    """`name` is what `/status` calls the model. Pages at `origins` may read the replies."""
    service = _Service(parser, name, token)
    app = Starlette(
        routes=[*map(service.route, OPERATIONS), *page_routes()],
        exception_handlers={404: _no_such_route, 405: _no_such_route},
    )
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/") for origin in origins],
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    return app


class _Service:
    """Has a handler named after each operation, which takes the request and its JSON."""

    def __init__(self, parser: Parser, name: str, token: str | None) -> None:
        self._card, self._name = parser.card, name
        self._read_guarded = read_json if token is None else Guard(token).admit
        self._batcher = Batcher(parser)
        self._metrics = Metrics(lambda: self._batcher.waiting)

    def route(self, operation: Operation) -> Route:
        handler: Handler = getattr(self, operation.name)
        read = read_json if operation.public else self._read_guarded

        async def endpoint(request: Request) -> Response:
            started = perf_counter()
            try:
                response = await handler(request, await read(request))
            except Exception as error:
                response = failure(error)
            seconds = perf_counter() - started
            self._metrics.count_request(operation.path, response.status_code, seconds)
            return response

        return Route(operation.path, endpoint, methods=[operation.method])

    async def parse(self, request: Request, payload: Any) -> Response:
        if request.query_params.get("emulation_mode"):
            raise SluError("emulation_mode is not supported: replies are in Rasa's own format")
        (result,) = await self._batcher.parse([utterance_of(payload)])
        if isinstance(result, Exception):
            raise result
        self._metrics.count_replies([result])
        return Json(result)

    async def parse_batch(self, request: Request, payload: Any) -> Response:
        replies: list[Reply] = []
        for index, result in enumerate(await self._batcher.parse(utterances_of(payload))):
            if isinstance(result, Exception):
                raise at_index(index, result) if isinstance(result, SluError) else result
            replies.append(result)
        self._metrics.count_replies(replies)
        return Json(replies)

    async def card(self, *_: Any) -> Response:
        return Json(self._card)

    async def status(self, *_: Any) -> Response:
        model_id = hashlib.sha256(orjson.dumps(self._card)).hexdigest()[:32]
        return Json({"model_file": self._name, "model_id": model_id, "num_active_training_jobs": 0})

    async def metrics(self, request: Request, _: Any) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(self._metrics.registry), media_type=media_type)

    async def health(self, *_: Any) -> Response:
        return Json({"status": "ok"})

    async def version(self, *_: Any) -> Response:
        return Json({"version": __version__, "minimum_compatible_version": "0.1.0"})

    async def openapi(self, *_: Any) -> Response:
        return Json(document(guarded=self._read_guarded is not read_json))


async def _no_such_route(request: Request, error: Any) -> Response:
    routes = ", ".join(f"{operation.method} {operation.path}" for operation in OPERATIONS)
    problem = f"there is no route {request.method} {request.scope['path']}; there are {routes}"
    return failure(HTTPException(error.status_code, problem, error.headers))
