"""A captured frame as one HTML page that needs no other file."""

import base64
import string
from html import escape
from pathlib import Path

from vitrail.systems.render.debugger.capture import CommandNode


def page(title: str, roots: list[CommandNode]) -> str:
    pictures: dict[bytes, int] = {}  # many steps leave the same one
    tree = "".join(_item(root, pictures, 0) for root in roots)
    sources = (
        f'<data value="data:image/png;base64,{base64.b64encode(each).decode()}"></data>' for each in pictures
    )
    template = string.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    total = _milliseconds(sum(root.seconds for root in roots))
    return template.substitute(title=escape(title), total=total, tree=tree, pictures="".join(sources))


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.2f} ms"


def _item(node: CommandNode, pictures: dict[bytes, int], depth: int) -> str:
    picture = ""
    if node.picture is not None:
        picture = f' data-picture="{pictures.setdefault(node.picture, len(pictures))}"'
    facts = "".join(f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in node.facts.items())
    row = f'<span class="name">{escape(node.title)}</span>'
    row += f'<span class="time">{_milliseconds(node.seconds)}</span>'
    if not node.children:
        return f'<div class="step" tabindex="0"{picture}>{row}<dl hidden>{facts}</dl></div>'
    children = "".join(_item(child, pictures, depth + 1) for child in node.children)
    summary = f'<summary class="step"{picture}>{row}</summary>'
    return f"<details{' open' * (depth < 2)}>{summary}{children}</details>"
