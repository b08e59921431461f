"""The statements of an OBJ or MTL file, or of a PLY header."""

import re
from collections.abc import Iterator

_LINE_END = re.compile(r"\r\n|\r|\n")
# A name may hold a #, as 3ds Max's "Material #25" does, so only a lone one surely starts a comment.
_SURE_COMMENT = re.compile(r"^#|\s#+(?!\S)")
_LIKELY_COMMENT = re.compile(r"(?<=[^#])#(?!\d)")
_COMMENT_AFTER_FILE = re.compile(r'(\.[a-z]\w{1,3}"?)\s*#.*', re.IGNORECASE)


def lines(data: bytes, name: str) -> Iterator[tuple[int, str]]:
    """Each line's number and its text."""
    if b"\0" in data.rstrip(b"\0"):
        raise ValueError(f"{name} is not plain text; it may be UTF-16. Save it as UTF-8")
    # Bytes that are not UTF-8 survive, so names still match one another and the files on disk.
    text = data.decode("utf-8-sig", "surrogateescape").rstrip("\0\x1a")
    return enumerate(map(str.strip, _LINE_END.split(text)), 1)


def statements(data: bytes, name: str) -> Iterator[tuple[int, str, str]]:
    """For OBJ and MTL: each line's number, its first word in lower case, and the rest.

    A backslash joins a line to the next, unless it ends a comment. The rest may still hold a #comment.
    """
    held = ""
    for number, line in lines(data, name):
        if "#" in line:
            line = _SURE_COMMENT.split(line, maxsplit=1)[0].rstrip()
        line = held + line
        held = line[:-1] + " " if line.endswith("\\") and "#" not in line else ""
        if not held and (words := line.split(None, 1)):
            yield number, words[0].lower(), words[1] if len(words) > 1 else ""


def possible_names(text: str) -> list[str]:
    """The whole text, and then what is left if its first #word is a comment and all spaces are alike."""
    return [text, " ".join(_LIKELY_COMMENT.split(text, maxsplit=1)[0].split())]


def file_names(text: str) -> str:
    """Without quotes, or a comment after the extension."""
    return _COMMENT_AFTER_FILE.sub(r"\1", text).strip('"')


def not_numbers(where: str, text: str, expected: str) -> ValueError:
    hint = ". Decimals take a point, and numbers are parted by spaces" if "," in text else ""
    return ValueError(f"{where} needs {expected}, not {text[:60]!r}{hint}")
