"""Finds derivatives that GLSL leaves undefined: those that some pixels of a triangle reach, and others not.

It reads a preprocessed fragment shader, and takes any condition that names a variable to differ between
pixels, unless that is a uniform or the counter of a loop which all run alike.
"""

import re

from vitrail.framework.graphics.glsl import Source, SourceLine

DERIVATIVES = {"dFdx", "dFdy", "fwidth", "texture", "textureOffset", "textureProj", "textureQueryLod"}
CLOSERS = {"(": ")", "{": "}"}


def nested(tokens, closer=None):
    """Each bracket becomes a list that starts with it."""
    found = []
    while (token := next(tokens, None)) != closer:
        found.append([token, *nested(tokens, CLOSERS[token])] if token in CLOSERS else token)
    return found


def flat(items):
    return [token for each in items for token in (flat(each) if isinstance(each, list) else [each])]


class Flow:
    def __init__(self, text):
        source = Source((SourceLine(re.sub(r"(?m)^\s*#.*", "", text), "", 1),))
        self.bodies, self.faults, self.has_discarded = {}, set(), False
        for name, start, end in source.definitions:
            body = nested(iter(re.findall(r"\.?\w+|\S", source.text[start:end])))[-1]
            self.bodies.setdefault(name, []).append(body)
        self.alike = {*source.uniforms, "int", "float", "min", "max", "vt_sun_count"}
        self.calls, self.has_left = [], False
        self.call("main", False)

    def call(self, name, is_parted):
        if name in DERIVATIVES and (is_parted or self.has_discarded):
            self.faults.add(f"{name} in {self.calls[-1]}")
        for body in self.bodies.get(name, []) * (name not in self.calls):
            self.calls.append(name)
            outer, self.has_left = self.has_left, False
            self.statement([body], is_parted)
            self.calls.pop()
            self.has_left = outer

    def expression(self, items, is_parted):
        tokens = flat(items)
        for place, token in enumerate(tokens):
            is_parted |= token == "?"
            if tokens[place + 1 : place + 2] == ["("]:
                self.call(token, is_parted or self.has_left)

    def statement(self, items, is_parted):
        """It takes one from the front of the list."""
        first = items.pop(0)
        if first[0] == "{":
            inner = first[1:]
            while inner:
                self.statement(inner, is_parted)
        elif first in ("if", "for", "while"):
            self.expression(head := items.pop(0), is_parted)
            counter = {head[2]} if first == "for" and head[1] == "int" else set()
            is_parted |= not {each for each in flat(head) if each.isidentifier()} <= self.alike | counter
            self.statement(items, is_parted)
            if items[:1] == ["else"]:
                self.statement(items, items.pop(0) and is_parted)
        elif first == "do":
            self.statement(items, True)
        else:
            line = [first]
            while line[-1] != ";":
                line.append(items.pop(0))
            self.expression(line, is_parted)
            self.has_discarded |= first == "discard" and (is_parted or self.has_left)
            self.has_left |= first in ("return", "break", "continue") and is_parted
