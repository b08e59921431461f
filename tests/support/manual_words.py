"""What the manual writes as code: in its examples, and between backticks."""

import ast
import contextlib
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
_INSIDE = "architecture", "contributing"  # the names that these pages show are promised to nobody
PAGES = [
    ROOT / "README.md",
    *(each for each in sorted(ROOT.glob("docs/*.md")) if each.stem not in _INSIDE),
]
CODE = re.compile(r"^```\w*\n(.*?)^```|`([^`\n]+)`", re.DOTALL | re.MULTILINE)


class Page:
    def __init__(self, text):
        pieces = [block or inline for block, inline in CODE.findall(text)]
        self.words = set(re.findall(r"--[\w-]+|\w+", " ".join(pieces)))
        # A sentence may name a class with no backticks, and `world.input` is the Input.
        self.subjects = set(re.findall(r"\w+", text)) | {each.capitalize() for each in self.words}
        self.places = Counter()  # the most arguments that a function is given with no keyword
        for piece in pieces:
            with contextlib.suppress(SyntaxError):
                for call in (each for each in ast.walk(ast.parse(piece)) if isinstance(each, ast.Call)):
                    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
                    self.places[name] = max(self.places[name], len(call.args))


def pages():
    return [Page(each.read_text("utf-8")) for each in PAGES]
