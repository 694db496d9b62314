"""What a page may load, and the files that it does."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


def asset(name: str) -> tuple[bytes, str] | None:
    """The content and media type of `/static/{name}`, or None if there is no such file.

    The first call for `vega.js` takes seconds, so call this outside an event loop.
    """
    if name not in _SOURCES:
        return None
    with _LOCKS[name]:
        return _SOURCES[name](), _MEDIA_TYPES[Path(name).suffix]


# Altair and vl-convert are slow to load, and only these two files need them.
@cache
def _vega() -> bytes:
    import vl_convert

    from ladderboard_dashboards.charts.specs import VEGA_LITE_VERSION

    snippet = "window.vegaEmbed = vegaEmbed;"
    return vl_convert.javascript_bundle(snippet, vl_version=VEGA_LITE_VERSION).encode()


@cache
def _specs() -> bytes:
    from ladderboard_dashboards.charts.specs import SPECS

    return json.dumps({kind: spec().to_dict() for kind, spec in SPECS.items()}).encode()


_SOURCES: dict[str, Callable[[], bytes]] = {
    "vega.js": _vega,
    "charts.json": _specs,
    **{
        path.name: path.read_bytes
        for path in Path(__file__).with_name("static").iterdir()
        if path.suffix in _MEDIA_TYPES
    },
}
_LOCKS = {name: Lock() for name in _SOURCES}
