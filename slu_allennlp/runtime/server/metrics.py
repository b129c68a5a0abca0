"""Prometheus metrics. No label holds anything that a caller wrote."""

from collections.abc import Callable, Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from slu_allennlp.core.decoder import Reply
from slu_allennlp.core.utterance import intent_set

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_CONFIDENCES = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


class Metrics:
    def __init__(self, waiting: Callable[[], int]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("slu_waiting_requests", "Requests at the model", registry=registry).set_function(
            waiting
        )
        self._requests = Counter(
            "slu_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "slu_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=registry
        )
        self._intents = Counter("slu_intents", "Intents found", ["intent"], registry=registry)
        self._confidence = Histogram(
            "slu_intent_confidence", "Their confidence", buckets=_CONFIDENCES, registry=registry
        )

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_replies(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            if label := reply["intent"]["name"]:
                self._confidence.observe(reply["intent"]["confidence"])
                for intent in intent_set(label):
                    self._intents.labels(intent).inc()
