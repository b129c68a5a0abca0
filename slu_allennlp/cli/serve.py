"""`slu serve MODEL`: answer requests over HTTP."""

import argparse
import os
import sys
from ipaddress import ip_address
from pathlib import Path

from slu_allennlp.cli.parse import add_model_arguments, load_model
from slu_allennlp.runtime.server.app import create_app
from slu_allennlp.runtime.server.listening import create_server, listen, url_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    parser.add_argument("--port", type=int, default=5005, help="default: 5005; 0 takes a free one")
    parser.add_argument(
        "--token",
        default=os.environ.get("SLU_TOKEN"),
        help="a secret that requests must carry (default: the environment's SLU_TOKEN)",
    )
    parser.add_argument(
        "--cors",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let web pages at this origin read replies; may be repeated",
    )


def run(args: argparse.Namespace) -> None:
    with listen(args.host, args.port) as listener:  # First, as a model can take long to load.
        name = Path(args.model).resolve().name
        app = create_app(load_model(args), name, args.token, args.cors)
        if args.token is None and not ip_address(listener.getsockname()[0]).is_loopback:
            print("warning: other machines can call this server; set SLU_TOKEN", file=sys.stderr)
        print(f"Serving {name} at {url_of(listener)}", flush=True)
        create_server(app).run([listener])
