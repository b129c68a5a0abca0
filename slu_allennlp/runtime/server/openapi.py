"""The table of operations, from which both the routes and the OpenAPI document are made."""

from typing import Any, NamedTuple

from slu_allennlp import __version__
from slu_allennlp.core.tokenizer import MAX_CHARACTERS, MAX_TOKENS
from slu_allennlp.runtime.server import limits

type Schema = dict[str, Any]
_STRING: Schema = {"type": "string"}
_INTEGER: Schema = {"type": "integer"}
_NUMBER: Schema = {"type": "number"}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _array(items: Schema, **rules: int) -> Schema:
    return {"type": "array", "items": items, **rules}


def _object(optional: Schema | None = None, /, **required: Schema) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": [*required]}


class Operation(NamedTuple):
    """A `reply` of `None` is plain text. A `public` operation needs no token."""

    name: str
    path: str
    summary: str
    reply: Schema | None
    request: Schema | None = None
    public: bool = False

    @property
    def method(self) -> str:
        return "POST" if self.request else "GET"


_TEXT = _STRING | {"maxLength": MAX_CHARACTERS, "examples": ["play some jazz"]}
_SCHEMAS = {
    "Request": {
        "anyOf": [
            _object({"message_id": {"description": "Accepted and ignored."}}, text=_TEXT),
            _object(tokens=_array(_STRING | {"minLength": 1}, maxItems=MAX_TOKENS)),
            _TEXT,
        ]
    },
    "Reply": _object(
        text=_STRING,
        tokens=_array(_STRING),
        tags=_array(_STRING),
        intent=_ref("Intent"),
        intent_ranking=_array(_ref("Intent")),
        entities=_array(_ref("Entity")),
    ),
    "Intent": _object(name={"type": ["string", "null"]}, confidence=_NUMBER),
    "Entity": _object(
        {"role": _STRING, "group": _STRING},
        entity=_STRING,
        value=_STRING,
        start=_INTEGER | {"description": "In code points of the text."},
        end=_INTEGER | {"description": "Exclusive."},
        confidence_entity=_NUMBER,
    ),
    "Error": _object(
        version=_STRING,
        status={"const": "failure"},
        message=_STRING,
        reason=_STRING,
        details={"type": "object"},
        help={"type": "null"},
        code=_INTEGER,
    ),
}
_BATCH = _array(_ref("Request"), maxItems=limits.MAX_BATCH_SENTENCES)
_STATUS = _object(model_file=_STRING, model_id=_STRING, num_active_training_jobs=_INTEGER)
_VERSION = _object(version=_STRING, minimum_compatible_version=_STRING)
_POST_FAILURES = {
    "400": f"Malformed, or a sentence over {MAX_CHARACTERS:,} characters or {MAX_TOKENS:,} tokens",
    "408": f"The body took over {limits.BODY_SECONDS} seconds to arrive",
    "413": f"Over {limits.MAX_BODY_BYTES:,} bytes or {limits.MAX_BATCH_SENTENCES:,} sentences",
    "500": "The model failed",
    "503": f"{limits.MAX_WAITING_REQUESTS:,} requests are already waiting",
}

OPERATIONS = [
    Operation("parse", "/model/parse", "Parse a sentence", _ref("Reply"), _ref("Request")),
    Operation("parse_batch", "/model/parse/batch", "Parse a list", _array(_ref("Reply")), _BATCH),
    Operation("card", "/model/card", "The model's labels, data, scores and config", _object()),
    Operation("status", "/status", "Which model is loaded", _STATUS),
    Operation("metrics", "/metrics", "Prometheus metrics", None),
    Operation("health", "/health", "Whether it is up", _object(status=_STRING), public=True),
    Operation("version", "/version", "The version of slu-allennlp", _VERSION, public=True),
    Operation("openapi", "/openapi.json", "This document", _object(), public=True),
]


def document(guarded: bool) -> Schema:
    return {
        "openapi": "3.1.0",
        "info": {"title": "slu serve", "version": __version__},
        "paths": {
            each.path: {each.method.lower(): _describe(each, guarded and not each.public)}
            for each in OPERATIONS
        },
        "components": {
            "schemas": _SCHEMAS,
            "securitySchemes": {
                "query": {"type": "apiKey", "in": "query", "name": "token"},
                "bearer": {"type": "http", "scheme": "bearer"},
            },
        },
    }


def _describe(operation: Operation, guarded: bool) -> Schema:
    description: Schema = {"operationId": operation.name, "summary": operation.summary}
    failures: dict[str, str] = {}
    if operation.request:
        description["requestBody"] = {"required": True, "content": _content(operation.request)}
        failures |= _POST_FAILURES
    if guarded:
        description["security"] = [{"query": []}, {"bearer": []}]
        failures["401"] = "The token is missing or wrong"
    responses = {"200": {"description": "Success", "content": _content(operation.reply)}}
    for code, cause in sorted(failures.items()):
        responses[code] = {"description": cause, "content": _content(_ref("Error"))}
    return description | {"responses": responses}


def _content(schema: Schema | None) -> Schema:
    return {"application/json" if schema else "text/plain": {"schema": schema or _STRING}}
