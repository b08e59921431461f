"""Which joint of one rig is which of another, as a person would tell by their names."""

import re
from collections import Counter
from collections.abc import Callable, Collection

_NAMESPACE = re.compile(r"^(.*[:|])?(mixamorig\d*_?)?", re.IGNORECASE)
_WORDS = re.compile(r"(?i:left|right)|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_OF_THE_RIG = {"def", "bip", "bone", "jnt", "joint", "j", "c", "cc", "base", "bn"}
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
# On the right are Mixamo's words. The others are those of Blender, Unreal, 3ds Max and VRM.
_SAME = {
    "pelvis": "hips",
    "hip": "hips",
    "chest": "spine1",
    "upperchest": "spine2",
    "clavicle": "shoulder",
    "upperarm": "arm",
    "lowerarm": "forearm",
    "thigh": "upleg",
    "upperleg": "upleg",
    "calf": "leg",
    "shin": "leg",
    "lowerleg": "leg",
    "ankle": "foot",
    "ball": "toebase",
    "toe": "toebase",
    "toes": "toebase",
}


def match_names(names: Collection[str], others: Collection[str]) -> dict[str, str]:
    """The strictest rule that fits a name decides. A name that could be either of two is left out."""
    found = {name: name for name in names if name in others}
    rules: list[tuple[Callable[[str], object], Callable[[str], object]]] = [
        (_bare, _bare),
        (meaning_in(names), meaning_in(others)),
    ]
    for own_key, other_key in rules:
        taken = set(found.values())
        own = _unique({name: own_key(name) for name in names if name not in found})
        free = _unique({name: other_key(name) for name in others if name not in taken} if own else {})
        found |= {name: free[key] for key, name in own.items() if key in free}
    return found


def meaning_in(names: Collection[str]) -> Callable[[str], tuple[str, str]]:
    """Gives a name's side and its part of the body. What stands before "Hips" names the rig."""
    starts = (re.match(r"(.*?)(hips|pelvis)$", _bare(each), re.IGNORECASE) for each in names)
    prefix = min((each[1] for each in starts if each), key=len, default="")

    def meaning(name: str) -> tuple[str, str]:
        words = [each.lower() for each in _WORDS.findall(_bare(name).removeprefix(prefix))]
        side = next((_SIDES[each] for each in words if each in _SIDES), "")
        part = "".join(each.lstrip("0") or "0" for each in words if each not in {*_SIDES, *_OF_THE_RIG})
        return side, _SAME.get(part, part) or name

    return meaning


def _bare(name: str) -> str:
    return _NAMESPACE.sub("", name) or name


def _unique(keys: dict[str, object]) -> dict[object, str]:
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if counts[key] == 1}
