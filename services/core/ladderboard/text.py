"""Text as people save it, and as it is safe to show."""

import codecs
from typing import Annotated

from pydantic import AfterValidator, Field

from ladderboard.errors import BadInput

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, name: str) -> str:
    """The text of a file, whatever its byte-order mark and line ends.

    Without a mark it is UTF-8, or else Windows-1252, as older editors on Windows write.
    """
    marked = [encoding for mark, encoding in _MARKS if data.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise BadInput(f"{name}: this is not a text file; save it as UTF-8")


def without_mark(source: bytes) -> bytes:
    """Compilers refuse UTF-16, and some any byte-order mark."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return source.decode("utf-16", errors="replace").encode()
    return source.removeprefix(codecs.BOM_UTF8)


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that it cannot steer a terminal."""
    return "".join(
        char if char.isprintable() or char in "\n\t" else char.encode("unicode_escape").decode()
        for char in text
    )


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("give printable text on one line")
    return text


Line = Annotated[str, Field(max_length=255), AfterValidator(_one_line)]
