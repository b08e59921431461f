"""What the files that Vitrail writes have in common: JSON, with a format's name and version."""

import json
from typing import Any

import msgspec


def parse_json(data: bytes | str) -> Any:
    """Raises ValueError."""
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8. Save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def encode_json(tree: Any) -> bytes:
    """For msgspec to read. Half of a surrogate pair, which it neither writes nor reads, becomes a ?."""
    try:
        return msgspec.json.encode(tree)
    except UnicodeEncodeError:
        return json.dumps(tree, ensure_ascii=False).encode(errors="replace")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen = dict(members)
        repeated = next(key for key, _ in pairs if seen.pop(key, seen) is seen)
        raise ValueError(f"one object has the key {repeated!r} twice")
    return members


def check_header(tree: Any, format: str, newest: int) -> None:
    if not isinstance(tree, dict) or tree.get("format") != format:
        raise ValueError(f'it is not a {format.replace("-", " ")}, which has "format": "{format}"')
    version = tree.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f'its "version" must be a whole number from 1, not {version!r}')
    if version > newest:
        raise ValueError(
            f"a newer game saved it: it has version {version}, and this Vitrail reads up to {newest}. "
            "Upgrade Vitrail"
        )
