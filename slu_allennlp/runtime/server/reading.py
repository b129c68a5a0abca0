"""From a request's bytes to utterances, or to a refusal that names the cause."""

import asyncio
from typing import Any

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.tokenizer import check_length
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.runtime.server.limits import BODY_SECONDS, MAX_BATCH_SENTENCES, MAX_BODY_BYTES


async def read_json(request: Request) -> Any:
    """The JSON of a POST, whatever its content type: `curl -d` calls its JSON a form."""
    if request.method != "POST":
        return None
    body = await _read_body(request)
    if not body and "upgrade" in request.headers:  # See `listening.py`.
        raise SluError("a connection cannot ask for an upgrade part-way; open a new one")
    if not body:
        raise SluError("the body is empty; send JSON")
    try:
        return orjson.loads(body.decode("utf-8-sig"))
    except ValueError as error:
        raise SluError(f"the body is not JSON in UTF-8: {error}") from None


async def _read_body(request: Request) -> bytearray:
    body = bytearray()
    _check_size(int(request.headers.get("content-length", 0)))
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
    except TimeoutError:
        raise HTTPException(408, f"the body did not arrive in {BODY_SECONDS} seconds") from None
    except ClientDisconnect:
        raise SluError("the connection closed before the end of the body") from None
    return body


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")


def utterance_of(payload: Any) -> Utterance:
    if isinstance(payload, list):
        raise SluError("this route takes one sentence; send a list to /model/parse/batch")
    utterance = Utterance.from_request(payload)
    check_length(utterance)  # Now, not after its wait for the model.
    return utterance


def utterances_of(payload: Any) -> list[Utterance]:
    if not isinstance(payload, list):
        raise SluError('a batch must be a list, such as [{"text": "hello"}, {"text": "bye"}]')
    if len(payload) > MAX_BATCH_SENTENCES:
        size = f"{len(payload):,} sentences and the limit is {MAX_BATCH_SENTENCES:,}"
        raise HTTPException(413, f"the batch has {size}; split it up")
    utterances = []
    for index, item in enumerate(payload):
        try:
            utterances.append(utterance_of(None if isinstance(item, list) else item))
        except SluError as error:
            raise at_index(index, error) from None
    return utterances


def at_index(index: int, error: SluError) -> SluError:
    return SluError(f"at index {index} of the batch: {error}")
