"""Tiled's XML, as the tree that its JSON would be. Numbers stay text, for the next step to check.

It is read with expat, as pytiled-parser drops class properties, and has no way to refuse entities or to limit
what it unpacks.
"""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from vitrail.framework.formats.blueprint import within_limit
from vitrail.framework.formats.maps.blueprint import within_depth

MAX_TAGS = 1_000_000
EMBEDDED = "data:;base64,"  # what begins the name of an image that is in the file itself
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}


def parse_xml(data: bytes) -> dict[str, Any]:
    within_limit(data.count(b"<"), "tags", MAX_TAGS)
    parser, builder, open_tags = expat.ParserCreate(), TreeBuilder(), list[str]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag)
        within_depth(len(open_tags))
        builder.start(tag, attributes)

    def refuse(*_: object) -> None:
        raise ValueError("it declares an XML entity, and those are not expanded")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler, parser.EntityDeclHandler, parser.buffer_text = builder.data, refuse, True
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"it is not valid XML: {error}") from None
    root = builder.close()
    return _tree(root) | {"type": root.tag}


def _tree(element: Element) -> dict[str, Any]:
    tree: dict[str, Any] = dict(element.attrib)
    for child in element:
        match child.tag:
            case "properties":
                tree["properties"] = [_property(each) for each in child]
            case "objectgroup" if element.tag == "tile":
                tree["objectgroup"] = _tree(child)
            case "layer" | "objectgroup" | "imagelayer" | "group":
                tree.setdefault("layers", []).append(_tree(child) | {"type": _LAYERS[child.tag]})
            case "tileset" | "object" if element.tag == "template":
                tree[child.tag] = _tree(child)
            case "tileset" | "object" | "tile":
                tree.setdefault(f"{child.tag}s", []).append(_tree(child))
            case "image":
                source = child.get("source") or EMBEDDED * len(child) + child.findtext("data", "")
                tree |= {"image": source, "transparentcolor": child.get("trans")}
            case "tileoffset" | "grid":
                tree[child.tag] = child.attrib
            case "objecttype":
                members = [each.attrib | {"value": each.get("default", "")} for each in child]
                set_members = [each for each in members if "default" in each]
                tree.setdefault("objecttypes", []).append(child.attrib | {"properties": set_members})
            case "animation":
                tree["animation"] = [each.attrib for each in child]
            case "data":
                chunks = [each.attrib | _cells(each) for each in child.findall("chunk")]
                tree |= child.attrib | ({"chunks": chunks} if chunks else _cells(child))
            case "ellipse" | "capsule" | "point":
                tree[child.tag] = True
            case "polygon" | "polyline":
                points = child.get("points", "").split()
                tree[child.tag] = [dict(zip("xy", each.split(","), strict=False)) for each in points]
            case "text":
                tree["text"] = {"text": child.text or ""}
    return tree


def _cells(element: Element) -> dict[str, Any]:
    return {"data": [each.get("gid", 0) for each in element] if len(element) else element.text or ""}


def _property(element: Element) -> dict[str, Any]:
    """A class's members and a list's items keep their own types, which the JSON does not give."""
    members = [
        _property(each) for each in (*element.findall("properties/property"), *element.findall("item"))
    ]
    is_plain = element.get("type") not in ("class", "list")
    return {"value": element.text or "" if is_plain else members} | element.attrib
