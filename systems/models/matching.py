"""Which node or part of a new export is which of an old one."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias, TypeVar

from vitrail.systems.models.outline import NodeOutline, PartOutline

T = TypeVar("T")
Pairs: TypeAlias = dict[int, int]  # for each old one that still exists, its place among the new


def match_nodes(old: Sequence[NodeOutline], new: Sequence[NodeOutline]) -> Pairs:
    """By name; or else by having the same meshes; or else by standing at the same place of the tree."""
    pairs: Pairs = {}

    def meshes(node: NodeOutline) -> Hashable:
        return tuple(sorted(part.sums.get("mesh", 0) for part in node.parts)) or None

    def pose(node: NodeOutline) -> Hashable:
        return tuple((name, *(round(each, 4) for each in values)) for name, values in node.pose.items())

    pair_by(pairs, old, new, lambda node: node.name)
    pair_by(pairs, old, new, lambda node: meshes(node) and (meshes(node), pose(node)))
    pair_by(pairs, old, new, meshes, only_if_alone=True)
    while len(pairs) < min(len(old), len(new)):
        before = len(pairs)
        # A parent is known by a child, and a child by its parent.
        taken = set(pairs.values())
        for was, now in list(pairs.items()):
            above, over = old[was].parent, new[now].parent
            if not (above is None or over is None or above in pairs or over in taken):
                pairs[above] = over
                taken.add(over)
        places: list[list[Hashable]] = [
            [(None if each.parent is None else pairs.get(each.parent, -1), bool(each.parts)) for each in old],
            [(each.parent, bool(each.parts)) for each in new],
        ]
        posed = [
            list(zip(at, map(pose, nodes), strict=True)) for at, nodes in zip(places, (old, new), strict=True)
        ]
        pair_by(pairs, posed[0], posed[1], lambda place: place)
        # With another name and pose, one that is known to have had other meshes is another thing.
        unknown = [None if any(p.sums for p in n.parts) else at for n, at in zip(old, places[0], strict=True)]
        pair_by(pairs, unknown, places[1], lambda place: place, only_if_alone=True)
        if len(pairs) == before:
            break
    return pairs


def match_parts(old: Sequence[PartOutline], new: Sequence[PartOutline]) -> Pairs:
    pairs: Pairs = {}
    pair_by(pairs, old, new, lambda part: (part.name, part.sums.get("mesh")))
    pair_by(pairs, old, new, lambda part: part.name)
    pair_by(pairs, old, new, lambda part: part.sums.get("mesh"))
    pair_by(pairs, old, new, lambda _: "any")
    return pairs


def pair_by(
    pairs: Pairs,
    old: Sequence[T],
    new: Sequence[T],
    key: Callable[[T], Hashable],
    only_if_alone: bool = False,
) -> None:
    """Add those still unpaired that have one key, in their order. A key of None matches nothing."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = {}
    for side, (items, paired) in enumerate(((old, set(pairs)), (new, set(pairs.values())))):
        for number, item in enumerate(items):
            if number not in paired and (own := key(item)) is not None:
                groups.setdefault(own, ([], []))[side].append(number)
    for olds, news in groups.values():
        if not only_if_alone or len(olds) == len(news) == 1:
            pairs.update(zip(olds, news, strict=False))
