"""The statements of an OBJ or MTL file."""

import re
from collections.abc import Iterator

_LINE_END = re.compile(r"\r\n|\r|\n")


def statements(data: bytes, name: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its first word in lower case, and the rest."""
    if b"\0" in data.rstrip(b"\0"):
        raise ValueError(f"{name} is not plain text; it may be UTF-16. Save it as UTF-8")
    # Bytes that are not UTF-8 survive, so names still match one another and the files on disk.
    text, held = data.decode("utf-8-sig", "surrogateescape").rstrip("\0\x1a"), ""
    for number, line in enumerate(_LINE_END.split(text), 1):
        line = held + line.strip()
        held = line[:-1] + " " if line.endswith("\\") and line[0] != "#" else ""
        if not held and (words := line.split(None, 1)):
            yield number, words[0].lower(), words[1] if len(words) > 1 else ""


def not_numbers(where: str, text: str, expected: str) -> ValueError:
    hint = ". Decimals take a point, and numbers are parted by spaces" if "," in text else ""
    return ValueError(f"{where} needs {expected}, not {text[:60]!r}{hint}")
