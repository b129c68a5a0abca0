"""The page at `/`. Its files hold nothing about the model, so they need no token."""

from importlib.resources import files

from starlette.responses import Response
from starlette.routing import Route

_FILES = [
    ("/", "index.html", "text/html"),
    ("/page.css", "page.css", "text/css"),
    ("/page.js", "page.js", "text/javascript"),
]
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_routes() -> list[Route]:
    return [_route(*file) for file in _FILES]


def _route(path: str, name: str, media_type: str) -> Route:
    content = (files(__name__) / name).read_bytes()
    return Route(path, lambda _: Response(content, headers=_HEADERS, media_type=media_type))
