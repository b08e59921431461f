"""The properties that an artist gave to an FBX node."""

from typing import Any

from vitrail.framework.formats.fbx.document import Element
from vitrail.framework.formats.fbx.records import text_of

# Maya and 3ds Max mark these as the user's, though they write them themselves.
_OF_THE_PROGRAM = "currentUVSet", "lockInfluenceWeights", "filmboxTypeID", "MaxHandle", "mr "


def custom_properties(node: Element) -> dict[str, Any]:
    found: dict[str, Any] = {}
    listed = node.record.find(b"Properties70")
    for record in listed.children if listed else ():
        name, kind, _, flags = map(text_of, record.values[:4])
        values = [text_of(each) if isinstance(each, bytes) else each for each in record.values[4:]]
        if "U" not in flags or "H" in flags or name.startswith(_OF_THE_PROGRAM):
            continue
        if name == "UDP3DSMAX":  # 3ds Max keeps them all in one text, a line each
            lines = (each.partition("=") for each in str(values[0]).replace("&cr;&lf;", "\n").splitlines())
            found |= {key.strip(): value.strip() for key, _, value in lines if key.strip()}
        elif values and all(isinstance(each, str | int | float) for each in values):
            found[name] = _value(kind.lower(), values)
    return found


def _value(kind: str, values: list[Any]) -> Any:
    """A number may be followed by its bounds, and a choice is by the names of all choices."""
    if kind == "bool":
        return bool(values[0])
    if kind == "enum" and isinstance(values[-1], str):
        return dict(enumerate(values[-1].split("~"))).get(values[0], values[0])
    return values if kind.startswith(("vector", "color")) else values[0]
