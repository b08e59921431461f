"""The image files that a model names."""

from pathlib import Path

from vitrail.framework.asset_store import current_store
from vitrail.framework.graphics.texture import Texture, read_texture
from vitrail.framework.loading import LoadContext


def texture_file(context: LoadContext, name: str, folder: Path) -> Texture | None:
    """None, with a warning, if there is no such file. Models that name one file share its Texture."""
    try:
        own = LoadContext((found := context.find(name, folder)).parent.resolve() / found.name)
    except FileNotFoundError as where:
        context.warn(f"the texture {name[:200]!r} is missing, so it is left out. {where}")
        return None
    # UVs are laid over the pixels as they are stored, so a photo's EXIF turn does not count.
    texture = current_store().load(own, read_texture, True, False)
    context.record.stamps |= own.record.stamps
    context.record.warnings += [each for each in own.record.warnings if each not in context.record.warnings]
    context.spend(texture.pixels.nbytes)
    return texture
