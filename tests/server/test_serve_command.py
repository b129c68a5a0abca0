import signal
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from slu_allennlp.cli import main
from slu_allennlp.runtime.server.listening import listen


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_from_start_to_shutdown(slu_process, monkeypatch, stop):
    monkeypatch.setenv("SLU_TOKEN", "s3cret")
    process = slu_process("serve", "toy", "--port", "0", "--threshold", "0.85")
    url = process.stdout.readline().split()[-1]
    assert url.startswith("http://127.0.0.1:")
    client = httpx2.Client(base_url=url, params={"token": "s3cret"}, trust_env=False, timeout=30)
    with client, ThreadPoolExecutor() as pool:
        assert client.get("/status", params={"token": "wrong"}).status_code == 401
        assert client.post("/model/parse", json="private boom").status_code == 500
        in_flight = pool.submit(client.post, "/model/parse", json="private slowly")
        while "slu_waiting_requests 1.0" not in client.get("/metrics").text:
            assert not in_flight.done()
        process.send_signal(stop)
        assert in_flight.result().json()["intent"]["name"] == "nlu_fallback"
    log = "".join(process.communicate(timeout=30))
    assert "failed with RuntimeError" in log
    assert "private" not in log and "s3cret" not in log and "Traceback" not in log


def test_an_unusable_address_is_reported_before_the_model_loads(capsys):
    with listen("127.0.0.1", 0) as taken:
        for options, cause in [
            (["--port", str(taken.getsockname()[1])], "in use"),
            (["--port", "70000"], "0-65535"),
            (["--host", ""], "the host is empty"),
        ]:
            assert main(["serve", "no-such-model", *options]) == 1
            assert cause in capsys.readouterr().err


def test_help_keeps_the_token_secret(monkeypatch, capsys):
    monkeypatch.setenv("SLU_TOKEN", "s3cret")
    with pytest.raises(SystemExit):
        main(["serve", "--help"])
    assert "s3cret" not in capsys.readouterr().out
