"""A feature of one's own draws through the doors that bloom uses."""

from scenes import BLUE, RED, centre, flat_camera, picture

from vitrail import Camera, Material
from vitrail.components.effects import ImageEffect
from vitrail.framework.settings import AnyColor, settings
from vitrail.systems.render.record.hooks import RenderHooks
from vitrail.systems.render.record.programs import blit_program


def test_an_effect_is_one_class_and_one_function(gl):
    @settings
    class Tint(ImageEffect):
        color: AnyColor

    def tint(context, effect, source):
        context.encoder.draw_screen("tint", blit_program(source, Material.unlit(effect.color), False))

    gl.world.resources[RenderHooks].image_effects[Tint] = tint
    camera = gl.world.get(flat_camera(gl.world, background="white", effects=[Tint("red")]), Camera)
    assert centre(picture(gl)) == RED
    camera.effects[0].color = "blue"
    assert centre(picture(gl)) == BLUE
