"""The Unicode bidirectional algorithm (UAX #9). Comments give the numbers of its rules.

Each character gets a level. Odd levels run from right to left.

The libraries for this give reordered text but not its levels, which shaping needs.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

_MAX_LEVEL, _MAX_BRACKETS = 125, 63
_ISOLATES = "LRI", "RLI", "FSI"
_REMOVED = {"LRE", "RLE", "LRO", "RLO", "PDF", "BN"}
_NEUTRAL = {"B", "S", "WS", "ON", "PDI", *_ISOLATES}
_RAISING = {"R", "AL", "AN", "LRE", "RLE", "LRO", "RLO", *_ISOLATES}
_STRONG = {"L": "L", "R": "R", "EN": "R", "AN": "R"}  # as neutrals see them
_SAME_BRACKETS = {"\u2329": "\u3008", "\u232a": "\u3009"}
_CROSSED_BRACKETS = {"\u298d": "\u2990", "\u298f": "\u298e"}


def paragraph_levels(text: str, base: int | None = None) -> tuple[int, list[int]]:
    """The paragraph's own level, which its first letter decides unless it is given, and each character's."""
    given = [unicodedata.bidirectional(each) or "L" for each in text]
    if not base and _RAISING.isdisjoint(given):
        return 0, [0] * len(text)
    closers = _matching_isolates(given)
    base = _first_strong(given, 0, len(given), closers) if base is None else base
    types = given.copy()
    explicit = _explicit_levels(types, base, closers)
    levels = explicit.copy()
    for indexes, start, end in _isolating_runs(given, explicit, base, closers):
        level, own = explicit[indexes[0]], [types[each] for each in indexes]
        direction, letters = "LR"[level % 2], [text[each] for each in indexes]
        _resolve_weak(own, start)
        _resolve_brackets(own, letters, [types[each] for each in indexes], start, direction)
        _resolve_neutral(own, start, end, direction)
        for index, kind in zip(indexes, own, strict=True):  # I1, I2
            levels[index] += (kind != "R") if level % 2 else {"L": 0, "R": 1}.get(kind, 2)
    for index, kind in enumerate(given):
        if kind in _REMOVED:
            levels[index] = levels[index - 1] if index else base
    return base, levels


def line_levels(text: str, levels: Sequence[int], base: int) -> list[int]:
    """L1: space at the end of a line or before a tab runs the paragraph's way."""
    result, is_trailing = list(levels), True
    for index in reversed(range(len(text))):
        kind = unicodedata.bidirectional(text[index])
        is_trailing = kind in ("S", "B") or (is_trailing and (kind in _REMOVED or kind in _NEUTRAL - {"ON"}))
        if is_trailing:
            result[index] = base
    return result


def visual_order(levels: Sequence[int]) -> list[int]:
    """L2: the indexes of characters or runs, from left to right."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        groups = groupby(order, lambda index, level=level: levels[index] >= level)  # type: ignore[misc]
        order = [index for is_turned, group in groups for index in list(group)[:: -1 if is_turned else 1]]
    return order


def _matching_isolates(types: list[str]) -> dict[int, int]:
    closers, waiting = {}, []
    for index, kind in enumerate(types):
        if kind in _ISOLATES:
            waiting.append(index)
        elif kind == "PDI" and waiting:
            closers[waiting.pop()] = index
    return closers


def _first_strong(types: list[str], index: int, end: int, closers: dict[int, int]) -> int:
    while index < end:  # P2, P3
        if types[index] in ("L", "R", "AL"):
            return int(types[index] != "L")
        index = (closers.get(index, end) if types[index] in _ISOLATES else index) + 1
    return 0


def _explicit_levels(types: list[str], base: int, closers: dict[int, int]) -> list[int]:
    """X1 to X8. Overrides are written into `types`."""
    stack = [(base, "", False)]  # a level, an override, and whether it is an isolate
    levels, extra_isolates, extra_embeddings = [], 0, 0
    for index, kind in enumerate(types):
        if kind == "PDI" and extra_isolates:
            extra_isolates -= 1
        elif kind == "PDI" and any(each[2] for each in stack):
            extra_embeddings = 0
            while not stack.pop()[2]:
                pass
        elif kind == "PDF" and not extra_isolates:
            if extra_embeddings:
                extra_embeddings -= 1
            elif len(stack) > 1 and not stack[-1][2]:
                stack.pop()
        level, override, _ = stack[-1]
        levels.append(base if kind == "B" else level)
        if kind in (*_ISOLATES, "LRE", "RLE", "LRO", "RLO"):
            is_isolate, is_odd = kind in _ISOLATES, kind[0] == "R"
            if kind == "FSI":
                is_odd = _first_strong(types, index + 1, closers.get(index, len(types)), closers) == 1
            raised = level + 1 + ((level + 1) % 2 != is_odd)
            if raised <= _MAX_LEVEL and not extra_isolates and not extra_embeddings:
                stack.append((raised, kind[0] * (kind[2] == "O"), is_isolate))
            elif is_isolate:
                extra_isolates += 1
            elif not extra_isolates:
                extra_embeddings += 1
        if override and kind not in _REMOVED and kind != "B":
            types[index] = override
    return levels


def _isolating_runs(
    types: list[str], levels: list[int], base: int, closers: dict[int, int]
) -> Iterator[tuple[list[int], str, str]]:
    """X9, X10: runs of one level, joined across isolates, each with the directions before and after it."""
    kept = [index for index, kind in enumerate(types) if kind not in _REMOVED]
    runs = {run[0]: run for run in (list(group) for _, group in groupby(kept, levels.__getitem__))}
    before = dict(zip(kept[1:], (levels[each] for each in kept), strict=False))
    after = dict(zip(kept, (levels[each] for each in kept[1:]), strict=False))
    for first in list(runs):
        if (run := runs.pop(first, None)) is not None:
            while closers.get(run[-1]) in runs:
                run += runs.pop(closers[run[-1]])
            following = base if types[run[-1]] in _ISOLATES else after.get(run[-1], base)
            sides = before.get(first, base), following
            start, end = ("LR"[max(side, levels[first]) % 2] for side in sides)
            yield run, start, end


def _resolve_weak(types: list[str], start: str) -> None:
    strong = previous = start
    for index, kind in enumerate(types):  # W1 to W3
        if kind == "NSM":
            kind = "ON" if previous in (*_ISOLATES, "PDI") else previous
        previous, strong = kind, kind if kind in ("L", "R", "AL") else strong
        types[index] = "AN" if kind == "EN" and strong == "AL" else "R" if kind == "AL" else kind
    for index in range(1, len(types) - 1):  # W4
        side, kind = types[index - 1], types[index]
        if side == types[index + 1] and (side, kind) in (("EN", "ES"), ("EN", "CS"), ("AN", "CS")):
            types[index] = side
    for first, last in _stretches([kind == "ET" for kind in types]):  # W5
        if "EN" in (*types[max(first - 1, 0) : first], *types[last : last + 1]):
            types[first:last] = ["EN"] * (last - first)
    strong = start
    for index, kind in enumerate(types):  # W6, W7
        strong = kind if kind in ("L", "R") else strong
        types[index] = "ON" if kind in ("ES", "ET", "CS") else "L" if (kind, strong) == ("EN", "L") else kind


def _closing_bracket(letter: str) -> str | None:
    """Unicode puts it one or two places after the opening one."""
    if unicodedata.category(letter) != "Ps" or not unicodedata.mirrored(letter):
        return None
    following = (chr(ord(letter) + step) for step in (1, 2))
    closing = (each for each in following if unicodedata.category(each) == "Pe")
    return _CROSSED_BRACKETS.get(letter) or next(closing, None)


def _bracket_pairs(types: list[str], letters: list[str]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []  # BD16
    waiting: list[tuple[str, int]] = []
    for index, letter in enumerate(_SAME_BRACKETS.get(each, each) for each in letters):
        if types[index] != "ON":
            continue
        if (closing := _closing_bracket(letter)) is not None:
            if len(waiting) == _MAX_BRACKETS:
                return []
            waiting.append((closing, index))
        elif depths := [depth for depth, each in enumerate(waiting) if each[0] == letter]:
            pairs.append((waiting[depths[-1]][1], index))
            del waiting[depths[-1] :]
    return sorted(pairs)


def _resolve_brackets(types: list[str], letters: list[str], given: list[str], start: str, own: str) -> None:
    for opening, closing in _bracket_pairs(types, letters):  # N0
        if inside := {_STRONG[each] for each in types[opening:closing] if each in _STRONG}:
            earlier = (_STRONG[types[n]] for n in reversed(range(opening)) if types[n] in _STRONG)
            direction = own if own in inside else next(earlier, start)
            for index in (opening, closing):
                types[index] = direction
                while (index := index + 1) < len(types) and given[index] == "NSM":
                    types[index] = direction


def _resolve_neutral(types: list[str], start: str, end: str, own: str) -> None:
    for first, last in _stretches([kind in _NEUTRAL for kind in types]):  # N1, N2
        before = _STRONG[types[first - 1]] if first else start
        after = _STRONG[types[last]] if last < len(types) else end
        types[first:last] = [before if before == after else own] * (last - first)


def _stretches(flags: list[bool]) -> Iterator[tuple[int, int]]:
    index = 0
    for flag, group in groupby(flags):
        first, index = index, index + len(list(group))
        if flag:
            yield first, index
