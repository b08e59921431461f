"""A feature of one's own draws through the doors that sprites and bloom use."""

import numpy as np
from scenes import BLUE, RED, at, centre, flat_camera, picture, quad

from vitrail import Camera, Material, Mesh
from vitrail.components.effects import ImageEffect
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.settings import AnyColor, settings
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys
from vitrail.systems.render.extract.renderables import ALL_IN_LAYER_0, Renderables, spheres_around
from vitrail.systems.render.extract.scene import Scene
from vitrail.systems.render.record.hooks import RenderHooks
from vitrail.systems.render.record.programs import blit_program
from vitrail.systems.transforms import Poses


class Dots(list):
    """A resource: the x of each."""


def extract(world, scene):
    matrices = np.tile(np.eye(3, 4, dtype=np.float32), (len(world.resources[Dots]), 1, 1))
    matrices[:, 0, 3] = world.resources[Dots]
    poses = Poses(Matrices(matrices), matrices[:, :, 3].T, np.ones(len(matrices), np.float32), None)
    keys = BatchKeys([BatchKey(Mesh.quad(), Material.unlit(), True)], None)
    colors = np.tile(np.float32([1, 0, 0, 1]), (len(matrices), 1))
    yield Renderables(poses, keys, colors, spheres_around(poses.origins, poses.stretch, 1), ALL_IN_LAYER_0)


def test_what_an_extractor_gives_is_culled_and_batched_with_the_meshes(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad("blue", size=1))
    gl.world.resources[Scene].extractors[Dots] = extract
    gl.world.resources.add(Dots([-1.5, 1.5, 99]))

    pixels = picture(gl)

    assert [at(pixels, x, 0) for x in (-1.5, 0, 1.5)] == [RED, BLUE, RED]
    assert [draw.count for draw in gl.frame.buffers[0].draws] == [3]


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
