"""The socket, and the settings that uvicorn runs with."""

import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from slu_allennlp.core.errors import SluError
from slu_allennlp.runtime.server.limits import SHUTDOWN_SECONDS


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host.strip():  # The socket library would take it to mean every interface.
        raise SluError("the host is empty; give an address, such as 127.0.0.1")
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        problem = f"cannot listen on {host}, port {port}: {error}"
        raise SluError(f"{problem}; choose another --host or --port") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Http(HttpToolsProtocol):
    """httptools is the fast parser, but drops the body of a request that offers to upgrade to
    HTTP/2, as Java's client does by default. A connection that starts so is handed to h11."""

    def data_received(self, data: bytes | memoryview) -> None:
        data = bytes(data)
        if self.cycle is not None or b"\r\nupgrade:" not in data.lower():
            return super().data_received(data)
        self.connections.discard(self)
        self._unset_keepalive_if_required()
        slower = H11Protocol(self.config, self.server_state, self.app_state, self.loop)
        self.transport.set_protocol(slower)
        slower.connection_made(self.transport)
        slower.data_received(data)


def create_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=_Http,
        access_log=False,  # It would hold the token, which may be in the address.
        log_level="warning",
        ws="none",
        timeout_keep_alive=75,  # Past the usual 60 s of a proxy, which should hang up first.
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)
