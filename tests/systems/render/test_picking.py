import numpy as np
import pytest
from gltf import character
from scenes import flat_camera, picture, quad

from vitrail import (
    Animator,
    Atlas,
    Camera,
    Material,
    Mesh,
    MeshRenderer,
    Sprite,
    Texture,
    Transform,
    load_model,
    pick,
)


def test_a_hit_has_its_point_normal_and_distance(app):
    flat_camera(app.world, near=1)
    cube = app.world.spawn(Transform(position=(1, 0, 0), scale=(-1, 1, 4)), MeshRenderer(Mesh.cube()))
    app.input.move_mouse((220, 120))

    hit = pick(app.world)
    entity, point, normal, distance = hit.entity, hit.point, hit.normal, hit.distance

    assert (entity, *point, *normal, distance) == pytest.approx((cube, 1, 0, 2, 0, 0, 1, 7))
    assert pick(app.world, (160, 120)) is pick(app.world, layers={1}) is None


def test_it_agrees_with_the_picture_through_viewports_stacks_holes_and_sprites(gl):
    world, random = gl.world, gl.world.random
    world.spawn(Transform(position=(0, 0, 6)), Camera(layers={0}))
    world.spawn(Transform(position=(6, 0, 0)).look_at((0, 0, 0)), Camera(clear="depth", layers={1}))
    world.spawn(
        Transform(position=(0, 6, 1)).look_at((0, 0, 0)),
        Camera.orthographic(5, viewport=(0.6, 0.5, 0.4, 0.5)),
    )
    holes = Texture(
        np.dstack([np.full((4, 4), 255), np.indices((4, 4)).sum(axis=0) % 2 * 255])
        .repeat(32, 0)
        .repeat(32, 1)
    )
    for number in range(5, 35):
        color, place = (
            (number / 255, 0, 0),
            Transform(random.uniform(-2, 2, 3), random.normal(size=4), random.choice([-1, 1.5], 3)),
        )
        if number % 3:
            material = (
                Material.unlit(texture=holes, alpha="clip", cull="off") if number % 2 else Material.unlit()
            )
            drawn = (
                MeshRenderer([Mesh.torus(), Mesh.cube()][number % 3 - 1], color, layer=int(number > 29)),
                material,
            )
        else:
            drawn = (
                Sprite(
                    Atlas(holes, alpha="clip", pivot=(0, 0)),
                    color=color,
                    billboard=number % 2,
                    flip=number > 20,
                ),
            )
        world.spawn(place, *drawn)
    shown = picture(gl)[3::8, 3::8, 0]

    hits = [[pick(world, (x + 0.5, y + 0.5)) for x in range(3, 320, 8)] for y in range(3, 240, 8)]

    assert (shown > 0).mean() > 0.2
    assert (shown == [[hit.entity + 1 if hit else 0 for hit in row] for row in hits]).mean() > 0.985


def test_it_follows_skins_and_morphs_and_skips_the_invisible(app, tmp_path):
    flat_camera(app.world)
    app.world.spawn(*quad(z=1, size=9, visible=False))
    hero = load_model(character().save(tmp_path / "a.glb")).spawn(app.world)
    app.world.get(hero, Animator).play("lean", "swell", time=0.5, speed=0)
    app.step()

    assert [pick(app.world, (160 + 60 * x, 120)) is not None for x in (-1.05, -0.95, 1.95, 2.05)] == [
        False,
        True,
        True,
        False,
    ]


def test_a_higher_order_is_picked_over_a_nearer_sprite(app):
    flat_camera(app.world)
    sprites = [
        app.world.spawn(Transform((0, 0, z)), Sprite(Texture([[255]]), order=order))
        for z, order in ((0, 2), (-1, 2), (1, 0))
    ]

    assert pick(app.world, (160, 120)).entity == sprites[0]
