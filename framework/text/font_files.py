"""The `font` and `weight` options. It imports no font library until a font is named."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from vitrail.framework.asset_store import find_asset
from vitrail.framework.reflection.fields import Range

Align: TypeAlias = Literal["left", "center", "right", "start"]  # the last is the side that reading starts on
Fonts: TypeAlias = Path | tuple[Path, ...] | None


class MissingFont(type(Path())):  # type: ignore[misc]
    """A font that a save names and that cannot be read. Text passes over it, and the next save keeps it."""

    def __eq__(self, other: object) -> bool:
        """Unequal to the plain path, so that no cache gives its letters once the file is back."""
        return type(other) is MissingFont and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def font_file(name: str, value: Any) -> Fonts:
    """A user's font or list of fonts, found and tried."""
    if value is None:
        return None
    from vitrail.framework.text.typefaces import read_typeface

    is_list = isinstance(value, list | tuple)
    given = value if is_list else [value]
    paths = tuple(each if isinstance(each, MissingFont) else find_asset(each) for each in given)
    for path in paths:
        if not isinstance(path, MissingFont):
            read_typeface(path)
    return (paths or None) if is_list else paths[0]


FontFile: TypeAlias = Annotated[str | Path | Sequence[str | Path] | None, font_file]
Weight: TypeAlias = Annotated[float | None, Range(1, 1000)]  # 400 is regular, and 700 is bold
