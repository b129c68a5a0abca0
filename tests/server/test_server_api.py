import json
import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families

from slu_allennlp.core.errors import SluError
from slu_allennlp.runtime.server import reading
from slu_allennlp.runtime.server.app import create_app
from slu_allennlp.runtime.server.limits import MAX_BATCH_SENTENCES, MAX_BODY_BYTES

PARSE, BATCH = "/model/parse", "/model/parse/batch"


def assert_refused(response, code, cause):
    error = response.json()
    assert (response.status_code, error["code"], error["status"]) == (code, code, "failure")
    assert cause in error["message"]
    assert set(error) == {"version", "status", "message", "reason", "details", "help", "code"}


def test_replies_are_the_parsers(client, parser):
    requests = [{"text": "🎵 play Nina Simone!"}, {"tokens": ["weather", "in", "Paris"]}, "", "hi"]
    expected = [parser.parse(request) for request in requests]
    assert expected[0]["entities"][0]["start"] == 7
    assert [client.post(PARSE, json=request).json() for request in requests] == expected
    assert client.post(BATCH, json=requests).json() == expected
    assert client.post(BATCH, json=[]).json() == []


def test_what_rasa_clients_send(client, parser):
    body = json.dumps({"text": "play Adele", "message_id": "b2831e73", "token": None}).encode()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for options in (
        {"content": body},
        {"content": body, "headers": form},
        {"content": b"\xef\xbb\xbf" + body + b"\r\n"},
        {"content": iter([body[:5], body[5:]])},
        {"content": body, "params": {"token": "not needed"}},
    ):
        response = client.post(PARSE, **options)
        assert response.json() == parser.parse("play Adele")
        assert response.headers["content-type"] == "application/json"
    assert set(client.get("/version").json()) == {"version", "minimum_compatible_version"}
    assert client.get("/status").json()["model_file"] == "model"
    assert client.get("/model/card").json() == parser.card
    emulated = client.post(PARSE, content=body, params={"emulation_mode": "LUIS"})
    assert_refused(emulated, 400, "emulation_mode")
    assert emulated.json()["reason"] == "BadRequest"


def test_malformed_requests_are_told_why(client):
    for path, body, cause in [
        (PARSE, b"", "empty"),
        (PARSE, b"{'text': 'hi'}", "not JSON"),
        (PARSE, '{"text": "café"}'.encode("latin-1"), "UTF-8"),
        (PARSE, rb'{"text": "\ud83c"}', "surrogate"),
        (PARSE, b"[" * 100_000, "not JSON"),
        (PARSE, b'{"text": 7}', '{"text": "a string"}'),
        (PARSE, b'{"q": "hi"}', '{"text": "a string"}'),
        (PARSE, b'["hi"]', BATCH),
        (PARSE, b'{"text": "a", "tokens": ["b"]}', "does not occur"),
        (PARSE, b'"unfit"', "does not fit"),
        (PARSE, json.dumps("a" * 20_001), "limit is 20,000"),
        (PARSE, json.dumps("!" * 1_025), "limit is 1,024"),
        (BATCH, b'{"text": "hi"}', "must be a list"),
        (BATCH, b'["hi", ["there"]]', "index 1 of the batch: a request must be"),
        (BATCH, b'["hi", "there", "unfit"]', "index 2 of the batch: the sentence does not fit"),
    ]:
        assert_refused(client.post(path, content=body), 400, cause)
    assert_refused(client.get(PARSE), 405, f"POST {PARSE}")
    assert_refused(client.post("/parse"), 404, f"POST {PARSE}")


def test_a_client_that_asks_for_http_2(serve):
    request = {"json": "hi", "headers": {"Connection": "Upgrade", "Upgrade": "h2c"}}
    client = serve()
    assert [client.post(PARSE, **request).json()["text"] for _ in range(2)] == ["hi", "hi"]


def test_limits_are_exact(client):
    body = b'{"text": "hi"}'.ljust(MAX_BODY_BYTES)
    assert client.post(PARSE, content=body).status_code == 200
    assert_refused(client.post(PARSE, content=body + b" "), 413, "1,048,576 bytes")
    assert_refused(client.post(PARSE, content=iter([body, b" "])), 413, "1,048,576 bytes")
    texts = [f"play {number}" for number in range(MAX_BATCH_SENTENCES)]
    assert [reply["text"] for reply in client.post(BATCH, json=texts).json()] == texts
    assert_refused(client.post(BATCH, json=[*texts, "hi"]), 413, "limit is 1,000")


@pytest.mark.parametrize(("announced", "code"), [(10**10, b" 413 "), (10, b" 408 ")])
def test_a_body_that_never_comes(client, monkeypatch, announced, code):
    monkeypatch.setattr(reading, "BODY_SECONDS", 0.05)
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=10) as connection:
        head = f"POST {PARSE} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {announced}\r\n\r\n"
        connection.sendall(head.encode())
        assert code in connection.recv(100)


def test_token(serve):
    client, secret, hello = serve(token="s3+cret\n"), "s3+cret", {"text": "hi"}
    for options in (
        {"json": hello, "params": {"token": secret}},
        {"json": hello, "headers": {"Authorization": f"bearer {secret}"}},
        {"json": hello | {"token": secret}},
    ):
        assert client.post(PARSE, **options).status_code == 200
    assert client.get(f"/status?token={secret}").status_code == 200
    for options in (
        {"json": hello},
        {"content": b"{"},
        {"json": hello, "params": {"token": "sécret"}},
        {"json": hello, "headers": {"Authorization": f"Basic {secret}"}},
        {"json": hello | {"token": True}},
    ):
        refusal = client.post(PARSE, **options)
        assert_refused(refusal, 401, "token")
        assert refusal.json()["reason"] == "NotAuthenticated"

    open_paths = set()
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        ((method, operation),) = methods.items()
        is_open = client.request(method, path).status_code != 401
        assert is_open == ("security" not in operation)
        open_paths |= {path} if is_open else set()
    assert open_paths == {"/health", "/version", "/openapi.json"}


@pytest.mark.parametrize("token", ["", " ", "two words", "sécret"])
def test_an_unusable_token_stops_the_start(parser, token):
    with pytest.raises(SluError, match="the token must be"):
        create_app(parser, token=token)


def test_only_named_origins_may_read_replies(serve):
    def allowed(client, origin):
        response = client.post(PARSE, json="hi", headers={"Origin": origin})
        return "access-control-allow-origin" in response.headers

    shared = serve(origins=["https://app.example/"])
    assert allowed(shared, "https://app.example")
    assert not allowed(shared, "https://other.example")
    assert not allowed(serve(), "https://app.example")


def test_metrics(client):
    client.post(PARSE, json="private weather")
    client.post(BATCH, json=["weather", "play", ""])
    client.post(PARSE, content=b"{")
    client.get("/private")
    page = client.get("/metrics").text
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert values["slu_requests_total", PARSE, "200"] == 1
    assert values["slu_requests_total", PARSE, "400"] == 1
    assert values["slu_request_seconds_count", PARSE] == 2
    assert values["slu_intents_total", "GetWeather"] == 2
    assert values["slu_intent_confidence_sum",] == pytest.approx(2.6)
    assert values["slu_waiting_requests",] == 0
    assert "private" not in page


def test_openapi_describes_the_real_replies(client):
    document = client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    reply = client.post(PARSE, json="play Adele").json()
    for name, real in [
        ("Reply", reply),
        ("Intent", reply["intent"]),
        ("Entity", reply["entities"][0]),
        ("Error", client.post(PARSE).json()),
    ]:
        assert set(schemas[name]["required"]) == set(real)
    for path in ("/status", "/version", "/health"):
        (content,) = document["paths"][path]["get"]["responses"]["200"]["content"].values()
        assert set(content["schema"]["required"]) == set(client.get(path).json())
