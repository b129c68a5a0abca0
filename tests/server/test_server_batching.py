import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import toy_parser
from starlette.exceptions import HTTPException

from slu_allennlp.core.errors import SluError
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.runtime.server.batcher import Batcher
from slu_allennlp.runtime.server.limits import MAX_WAITING_REQUESTS


def together(parser, requests):
    """The batcher's result for each request, a list of texts, when all arrive at once."""

    async def send():
        batcher = Batcher(parser)
        calls = [batcher.parse([Utterance(text) for text in texts]) for texts in requests]
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(send())


@pytest.fixture
def batches(parser):
    """The texts of each call to the network."""
    seen = []

    def network(sentences):
        seen.append([sentence.utterance.text for sentence in sentences])
        return toy_parser.network(sentences)

    parser.network = network
    return seen


def test_requests_that_arrive_together_share_a_batch(parser, batches):
    requests = [[f"play {'Adele ' * (n % 5)}{n}"] * (1 + n % 2) for n in range(64)]
    results = together(parser, requests)
    assert len(batches) == 1
    assert results == [parser.parse_batch(texts) for texts in requests]


def test_a_bad_request_fails_alone(parser):
    texts = [f"weather {number}" for number in range(300)]
    bad = {0: ("boom", RuntimeError), 130: ("unfit", SluError), 131: ("!" * 2000, SluError)}
    for position, (text, _) in bad.items():
        texts[position] = text
    for position, (result,) in enumerate(together(parser, [[text] for text in texts])):
        if position in bad:
            assert isinstance(result, bad[position][1])
        else:
            assert result == parser.parse(texts[position])


def test_a_large_batch_lets_others_through(parser, batches):
    together(parser, [["large"] * 1000, ["small"]])
    assert "small" in batches[1]


def test_overload_is_refused(parser):
    *served, refused = together(parser, [["hi"]] * (MAX_WAITING_REQUESTS + 1))
    assert served == [[parser.parse("hi")]] * MAX_WAITING_REQUESTS
    assert isinstance(refused, HTTPException) and refused.status_code == 503


def test_a_cancelled_request_does_not_strand_the_rest(parser):
    async def send():
        batcher = Batcher(parser)
        first, second = (asyncio.create_task(batcher.parse([Utterance(t)])) for t in "ab")
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.wait_for(second, 10)

    assert asyncio.run(send()) == [parser.parse("b")]


def test_a_busy_model_delays_neither_health_nor_refusals(parser, client):
    entered, released = threading.Event(), threading.Event()

    def network(sentences):
        entered.set()
        assert released.wait(10)
        return toy_parser.network(sentences)

    parser.network = network
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, "/model/parse", json="hi")
        assert entered.wait(10)
        assert client.get("/health").json() == {"status": "ok"}
        assert client.post("/model/parse", json="!" * 2000).status_code == 400
        assert "slu_waiting_requests 1.0" in client.get("/metrics").text
        released.set()
        assert slow.result().status_code == 200
