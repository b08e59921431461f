"""A save's name, date, version and picture, which can be read without loading its world."""

import io
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from vitrail.framework import checks
from vitrail.framework.asset_store import find_asset
from vitrail.framework.errors import AssetError, well_formed
from vitrail.framework.files import PathLike
from vitrail.framework.formats.stored import check_header, encode_json, parse_json
from vitrail.framework.graphics.images import decode_image
from vitrail.framework.graphics.texture import Texture
from vitrail.framework.loading import LoadContext
from vitrail.framework.reflection.registry import register_type
from vitrail.systems.scenes.document import FORMAT, VERSION, Header

_PICTURE_SIDE = 320


@register_type(role="runtime")
@dataclass(frozen=True)
class SaveInfo:
    """What `read_save_info` gives. `date` is in the player's time zone, and `version` is the game's own."""

    name: str
    date: datetime
    version: int
    picture: Texture | None


class _Outline(msgspec.Struct):
    """Whatever else the file holds is passed over, and never made into objects."""

    format: Any = None
    version: Any = None
    header: msgspec.Raw = msgspec.Raw(b"{}")  # a newer format may have more in it, so that is checked first


def make_header(version: int, name: str, picture: ArrayLike | None) -> Header:
    """Only a save with a name or a picture is dated, so that a level's file changes when the level does."""
    header = Header(
        checks.integer("version", version, 0, 2**31), well_formed(checks.instance("name", name, str))
    )
    if picture is not None:
        pixels = checks.array("picture", picture)
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
            checks.refuse("picture", "bytes of shape (height, width, 4), as app.screenshot() gives", picture)
        image, file = Image.fromarray(pixels[..., :3]), io.BytesIO()
        image.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
        image.save(file, "PNG")
        header.picture = file.getvalue()
    if name or picture is not None:
        header.date = datetime.now(UTC)
    return header


def read_save_info(path: PathLike) -> SaveInfo:
    """What a menu shows of a save, with no need of its classes or assets. A bad file raises AssetError."""
    context = LoadContext(find_asset(path, may_be_saved=True))
    data = context.read(context.path)
    try:
        try:
            outline = msgspec.json.decode(data, type=_Outline)
        except msgspec.DecodeError:  # the slow way also takes UTF-16, and a string with half a surrogate pair
            outline = msgspec.json.decode(encode_json(parse_json(data)), type=_Outline)
        check_header(msgspec.structs.asdict(outline), FORMAT, VERSION)
        header = msgspec.json.decode(outline.header, type=Header)
        date = (header.date or datetime.fromtimestamp(context.path.stat().st_mtime, UTC)).astimezone()
        pixels = (
            None if header.picture is None else decode_image(header.picture, "its picture", context.spend)
        )
    except (ValueError, OverflowError, RecursionError, AssetError) as error:
        raise context.error(error) from None
    picture = None if pixels is None else Texture(pixels, name=context.path.name)
    return SaveInfo(header.name, date, header.version, picture)
