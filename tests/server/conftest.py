import subprocess
import sys
import threading
from contextlib import ExitStack

import httpx2
import pytest
import toy_parser

from slu_allennlp.runtime.server.app import create_app
from slu_allennlp.runtime.server.listening import create_server, listen, url_of


@pytest.fixture
def parser():
    return toy_parser.load()


@pytest.fixture
def serve(parser):
    """Starts a real server on a free loopback port, and returns a client of it."""
    with ExitStack() as stack:

        def start(**options):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            server = create_server(create_app(parser, **options))
            thread = threading.Thread(target=server.run, args=[[listener]])
            client = httpx2.Client(base_url=url_of(listener), trust_env=False, timeout=30)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def slu_process(monkeypatch):
    """Starts `slu` with the toy model, as a process with pipes."""
    monkeypatch.delenv("SLU_TOKEN", raising=False)
    with ExitStack() as stack:

        def start(*arguments):
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            command = [sys.executable, toy_parser.__file__, *arguments]
            process = stack.enter_context(subprocess.Popen(command, encoding="utf-8", **pipes))
            stack.callback(process.kill)
            return process

        yield start
