"""The textures that a camera draws into, and the way from them to the screen or to its target.

A camera draws on its target's surface, which has depth and MSAA samples. With a render scale it draws on a
surface of another size, and with image effects into an HDR picture that shares the surface's depth.
"""

from dataclasses import replace

from vitrail.framework.graphics.commands import Clear, Copy, SetTarget, whole
from vitrail.framework.graphics.texture import DepthStyle, RenderTexture, Texture
from vitrail.systems.render.record.encoder import Encoder, RenderTarget
from vitrail.systems.render.record.pass_context import PassContext
from vitrail.systems.render.record.programs import blit_program
from vitrail.systems.render.record.targets import Region


def new_surface(final: RenderTexture, samples: int, style: DepthStyle, direct: bool) -> RenderTarget:
    kind = "color" if final.format == "depth" else final.format
    color = final if direct else RenderTexture.attachment(f"{final.name} samples", final.size, kind, samples)
    depth = RenderTexture.attachment("depth", final.size, style, samples)
    return RenderTarget(SetTarget((color,), depth, whole(final)))


def bind_surface(context: PassContext) -> None:
    """Bind "camera" and, for one that finishes an HDR picture, "output". Each keeps what it must."""
    encoder, targets, pool = context.encoder, context.targets, context.encoder.pool
    camera, surface = context.inputs.camera, context.inputs.surface
    (color,), target, final = surface.binding.colors, surface.within(camera.viewport), camera.target
    is_first = context.inputs.is_first_on_texture
    if is_first and final and not (camera.clears_color and camera.viewport == whole(color)):
        if final.format != "depth":
            face = camera.face
            picture = final if face is None else targets.copy_region(Region(final, whole(final), face))
            show(encoder, surface, picture)
        encoder.target = surface
        encoder.clear(Clear(None, 1.0))
    if camera.render_scale != 1:
        owner, below, size = (color, camera.viewport), Region(color, camera.viewport), camera.rect.size
        color = pool.own(owner, "scaled picture", size, color.format, color.samples)
        depth = pool.own(owner, "depth", size, pool.depth, color.samples)
        target = RenderTarget(SetTarget((color,), depth, camera.rect))
        if camera.opens_stack and not camera.clears_color:
            show(encoder, target, targets.copy_region(below))
            encoder.clear(Clear(None, 1.0))
    if camera.hdr:
        if camera.closes_hdr:
            targets.bound["output"] = target
        hdr = pool.own(color, "HDR picture", color.size, "hdr", color.samples)
        target = RenderTarget(replace(target.binding, colors=(hdr,)))
        if camera.opens_hdr and not camera.clears_color:
            show(encoder, target, targets.copy_region(Region(color, camera.rect)))
    encoder.target = targets.bound["camera"] = target


def show(encoder: Encoder, target: RenderTarget, picture: Texture, what: str = "the picture so far") -> None:
    """Cover a target with a picture as it is, and go on drawing there."""
    encoder.target = target
    encoder.draw_screen(what, blit_program(picture, None, into_depth=not target.binding.colors))


def present(context: PassContext) -> None:
    camera, encoder, targets = context.inputs.camera, context.encoder, context.targets
    surface, final, scale = context.inputs.surface, camera.target, camera.render_scale
    drawn = None if final is None else Region(final, camera.viewport, camera.face or 0)
    if drawn is not None and drawn.texture.format == "depth":
        show(encoder, drawn.as_target(), targets.readable("camera_depth"), "the camera's depth")
        return
    if scale != 1 and camera.hdr == camera.closes_hdr:
        # Filtering reads four texels, so a picture that has more for each pixel needs mipmaps.
        picture = targets.copy_region(targets.region("camera_color"), mipmaps=scale > 2)
        show(encoder, surface.within(camera.viewport), picture, "the picture at its full size")
    if drawn is not None:
        texture, rect, layer = drawn
        encoder.emit(Copy(surface.binding.colors[0], rect, texture, (rect.x, rect.y), to_layer=layer))
