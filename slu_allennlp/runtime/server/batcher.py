"""One model shared by many requests."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from starlette.exceptions import HTTPException

from slu_allennlp.core.parser import Parser
from slu_allennlp.core.utterance import Utterance
from slu_allennlp.runtime.server.isolation import Result, parse_each
from slu_allennlp.runtime.server.limits import MAX_WAITING_REQUESTS

# A large request queues this many sentences at a time, so that small ones get their turn.
_TURN = 128


class Batcher:
    """Runs the model on one thread of its own, which leaves the event loop free.

    Sentences that arrive while it is busy make up its next batch; none waits for a timer.
    """

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="model")
        self._queue: deque[tuple[Sequence[Utterance], asyncio.Future[list[Result]]]] = deque()
        self._worker: asyncio.Task[None] | None = None
        self.waiting = 0

    async def parse(self, utterances: Sequence[Utterance]) -> list[Result]:
        if self.waiting >= MAX_WAITING_REQUESTS:
            problem = f"{self.waiting:,} requests are already waiting for the model; try again"
            raise HTTPException(503, problem, {"Retry-After": "1"})
        self.waiting += 1
        try:
            results = []
            for start in range(0, len(utterances), _TURN):
                answered = asyncio.get_running_loop().create_future()
                self._queue.append((utterances[start : start + _TURN], answered))
                if self._worker is None or self._worker.done():
                    self._worker = asyncio.create_task(self._work())
                results += await answered
            return results
        finally:
            self.waiting -= 1

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while self._queue:
            batch: list[Utterance] = []
            shares = []
            while self._queue and len(batch) < _TURN:
                utterances, answered = self._queue.popleft()
                shares.append((slice(len(batch), len(batch) + len(utterances)), answered))
                batch += utterances
            results = await loop.run_in_executor(self._thread, parse_each, self._parser, batch)
            for rows, answered in shares:
                if not answered.cancelled():
                    answered.set_result(results[rows])
