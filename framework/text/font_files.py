"""The `font` and `weight` options. It imports no font library until a font is named."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from vitrail.framework.files import find_asset
from vitrail.framework.settings import between, optional

Align: TypeAlias = Literal["left", "center", "right", "start"]  # the last is the side that reading starts on
Fonts: TypeAlias = Path | tuple[Path, ...] | None


def font_file(name: str, value: Any) -> Fonts:
    """A user's font or list of fonts, found and tried."""
    if value is None:
        return None
    from vitrail.framework.text.typefaces import read_typeface

    is_list = isinstance(value, list | tuple)
    paths = tuple(map(find_asset, value if is_list else [value]))
    for path in paths:
        read_typeface(path)
    return (paths or None) if is_list else paths[0]


FontFile: TypeAlias = Annotated[str | Path | Sequence[str | Path] | None, font_file]
font_weight = optional(between(1, 1000))
Weight: TypeAlias = Annotated[float | None, font_weight]  # 400 is regular, and 700 is bold
