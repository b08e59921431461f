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
    return RenderTarget(
        SetTarget((color,), RenderTexture.attachment("depth", final.size, style, samples), whole(final))
    )


def bind_surface(context: PassContext, surface: RenderTarget, is_first_on_texture: bool) -> None:
    """Bind "camera" and, for one that finishes an HDR picture, "output". Each keeps what it must."""
    view, encoder, targets, pool = context.view, context.encoder, context.targets, context.state.pool
    (color,), target, final = surface.binding.colors, surface.within(view.viewport), view.camera.target
    if is_first_on_texture and final and not (view.clears_color and view.viewport == whole(color)):
        if final.format != "depth":
            face = view.face
            _start_from(
                encoder,
                surface,
                final if face is None else targets.copy_region(Region(final, whole(final), face)),
            )
        encoder.target = surface
        encoder.clear(Clear(None, 1.0))
    if view.camera.render_scale != 1:
        owner, below, size = (color, view.viewport), Region(color, view.viewport), view.rect.size
        color = pool.own(owner, "scaled picture", size, color.format, color.samples)
        target = RenderTarget(
            SetTarget((color,), pool.own(owner, "depth", size, pool.depth, color.samples), view.rect)
        )
        if view.opens_stack and not view.clears_color:
            _start_from(encoder, target, targets.copy_region(below))
            encoder.clear(Clear(None, 1.0))
    if view.hdr:
        if view.closes_hdr:
            targets.bound["output"] = target
        hdr = pool.own(color, "HDR picture", color.size, "hdr", color.samples)
        target = RenderTarget(replace(target.binding, colors=(hdr,)))
        if view.opens_hdr and not view.clears_color:
            _start_from(encoder, target, targets.copy_region(Region(color, view.rect)))
    encoder.target = targets.bound["camera"] = target


def _start_from(encoder: Encoder, target: RenderTarget, picture: Texture) -> None:
    encoder.target = target
    encoder.draw_screen("the picture so far", blit_program(picture, None, into_depth=False))


def present(context: PassContext, surface: RenderTarget) -> None:
    view, encoder, targets = context.view, context.encoder, context.targets
    final, scale = view.camera.target, view.camera.render_scale
    if final is not None and final.format == "depth":
        depth = targets.readable("camera_depth")
        encoder.target = RenderTarget(SetTarget((), final, view.viewport, view.face or 0))
        encoder.draw_screen("the camera's depth", blit_program(depth, None, into_depth=True))
        return
    if scale != 1 and view.hdr == view.closes_hdr:
        # Filtering reads four texels, so a picture that has more for each pixel needs mipmaps.
        picture = targets.copy_region(targets.region("camera_color"), mipmaps=scale > 2)
        encoder.target = surface.within(view.viewport)
        encoder.draw_screen("the picture at its full size", blit_program(picture, None, into_depth=False))
    if final is not None:
        place = view.viewport.x, view.viewport.y
        encoder.emit(Copy(surface.binding.colors[0], view.viewport, final, place, to_layer=view.face or 0))
