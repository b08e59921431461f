import itertools

import layers
import numpy as np
import pytest
from scenes import BLACK, BLUE, RED, WHITE, at, centre, draws, encode, flat_camera, near, picture, quad, sun

from vitrail import App, Camera, Material, Mesh, MeshRenderer, RenderTexture, Texture, Transform

GLASS = Material.unlit(alpha="blend")
MODES = "sorted", "weighted", "peeled"


@pytest.mark.parametrize(("alphas", "expected"), [((0.9, 0.9, 0.7), WHITE), ((0.9, 0.7, 0.7), BLACK)])
def test_clip_compares_texture_times_material_times_instance_alpha(either, alphas, expected):
    material = Material.unlit((1, 1, 1, alphas[0]), texture=Texture([[(1, 1, 1, alphas[1])]]), alpha="clip")
    flat_camera(either.world)
    either.world.spawn(*quad((1, 1, 1, alphas[2]), material=material))

    assert near(centre(picture(either)), expected)


def test_only_clipped_materials_pay_for_discarding(app):
    flat_camera(app.world)
    app.world.spawn(*quad(material=Material.unlit(alpha="clip")))
    app.world.spawn(*quad())
    app.step()

    assert ["VT_CLIP" in draw.program.keywords for draw in draws(app)] == [False, True]


@pytest.mark.parametrize(("msaa", "levels"), [(1, 2), (4, 5)])
def test_a_cut_edge_is_smoothed_by_msaa(gl, msaa, levels):
    gl.pipeline.msaa = msaa
    alpha = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j]).clip(0, 1)
    flat_camera(gl.world)
    gl.world.spawn(
        *quad(
            size=4, material=Material.unlit(texture=Texture(np.dstack([alpha * 0 + 1, alpha])), alpha="clip")
        )
    )

    assert len(np.unique(picture(gl)[40:200, 80:240, 0] // 8)) == levels


def test_draws_go_opaque_clipped_sky_transparent_and_by_queue(app):
    flat_camera(app.world, clear="skybox")
    for material in (
        GLASS,
        GLASS.replace(queue=2999),
        Material.unlit(alpha="clip"),
        Material.unlit(),
        GLASS.replace(queue=1),
    ):
        app.world.spawn(*quad(material=material))
    app.step()

    drawn = [each for each in app.frame.buffers[0].commands if str(each).startswith("draw")]
    assert [each.material.queue if hasattr(each, "mesh") else "sky" for each in drawn] == [
        1,
        2000,
        2450,
        "sky",
        2999,
        3000,
    ]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"alpha": "blend"}, (0.5, 0.5, 1)),
        ({"alpha": "premultiplied"}, (0.5, 1, 1)),
        ({"alpha": "add"}, (1, 0.5, 1)),
        ({"alpha": "multiply"}, (0.5, 0, 1)),
        ({"blend": ("one_minus_dst_color", "zero")}, (0, 1, 0)),
    ],
)
def test_blend_modes_of_half_transparent_cyan_over_magenta(either, mode, options, expected):
    either.pipeline.transparency = mode
    flat_camera(either.world, background="magenta")
    either.world.spawn(*quad((0, 1, 1, 0.5), material=Material.unlit(**options)))

    assert near(centre(picture(either)), encode(expected))


@pytest.mark.parametrize("mode", MODES)
def test_half_transparent_white_over_black_is_188_and_hides_behind_solids(offscreen_app, mode):
    offscreen_app.pipeline.transparency = mode
    flat_camera(offscreen_app.world)
    offscreen_app.world.spawn(*quad((1, 1, 1, 0.5), material=GLASS))
    offscreen_app.world.spawn(*quad("red", x=1.5, z=1))
    pixels = picture(offscreen_app)

    assert near(centre(pixels), 188, 1)
    assert at(pixels, 0.8, 0) == RED


@pytest.mark.parametrize("gap", [1, 0])
def test_two_transparent_instances_blend_the_same_in_either_spawn_order(gl, gap):
    seen = []
    for order in itertools.permutations([((1, 0, 0, 0.5), gap), ((0, 0, 1, 0.5), 0)]):
        with App(size=(32, 32), backend="offscreen") as app:
            flat_camera(app.world)
            for color, z in order:
                app.world.spawn(*quad(color, z=z, material=GLASS))
            seen.append(centre(picture(app)))
            assert len(draws(app)) == 1

    assert seen[0] == seen[1]
    assert near(seen[0], encode([0.5, 0, 0.25])) or gap == 0


def test_sorting_crosses_meshes_and_materials_and_neighbours_still_batch(app):
    eye = Transform((0, 0, 20))
    app.world.spawn(eye, Camera())
    for z in (3, 0, 5, 1, 4, 2):
        mesh, material = (
            Mesh.cube() if z == 2 else Mesh.quad(),
            GLASS.replace(color="red") if z == 5 else GLASS,
        )
        app.world.spawn(Transform((0, 0, z)), MeshRenderer(mesh), material)

    def order():
        app.step()
        return [draw.matrices[:, 2, 3].tolist() for draw in draws(app)]

    assert order() == [[0, 1], [2], [3, 4], [5]]
    eye.z = -20
    eye.look_at((0, 0, 0))
    assert order() == [[5], [4, 3], [2], [1, 0]]


def test_ten_thousand_transparent_quads_are_one_draw(app):
    flat_camera(app.world)
    app.world.spawn_many(
        Transform.many(app.world.random.uniform(-1, 1, (10_000, 3))), MeshRenderer(Mesh.quad()), GLASS
    )
    app.step()

    (draw,) = draws(app)
    assert draw.count == 10_000
    assert (np.diff(draw.matrices[:, 2, 3]) >= 0).all()


def two_tone_cube():
    """Red on its +Z face and blue on its −Z face."""
    cube = Mesh.cube()
    colors = np.where(cube.normals[:, 2:] > 0, (1, 0, 0, 0.5), (0, 0, 1, 0.5))
    return Mesh(cube.positions, cube.indices, cube.normals, colors=colors)


@pytest.mark.parametrize("turn", [0, 180])
@pytest.mark.parametrize("way", ["two materials", "double_sided", "two_pass"])
def test_each_double_sided_way_draws_the_far_face_first(gl, way, turn):
    mesh = two_tone_cube().double_sided() if way == "double_sided" else two_tone_cube()
    materials = [GLASS.replace(two_pass=way == "two_pass")]
    if way == "two materials":
        materials = [GLASS.replace(queue=3001), GLASS.replace(cull="front")]
    flat_camera(gl.world)
    for material in materials:
        gl.world.spawn(Transform().rotate((0, 1, 0), turn), MeshRenderer(mesh), material)

    assert near(centre(picture(gl)), encode([0.5, 0, 0.25][:: -1 if turn else 1]))


def test_two_pass_keeps_overlapping_objects_right(gl):
    flat_camera(gl.world)
    gl.world.spawn_many(
        Transform.many([(0, 0, 2), (0, 0, 0)]), MeshRenderer(two_tone_cube()), GLASS.replace(two_pass=True)
    )

    assert near(centre(picture(gl)), encode([1 / 2 + 1 / 8, 0, 1 / 4 + 1 / 16]))


@pytest.mark.parametrize("msaa", [1, 4])
@pytest.mark.parametrize("scene", layers.SCENES)
def test_peeled_matches_a_sort_at_each_pixel(gl, scene, msaa):
    gl.resize(160, 120)
    gl.pipeline.msaa, gl.pipeline.transparency = msaa, "peeled"
    layers.spawn(gl.world, scene)
    expected, inner = layers.true_picture(scene, (160, 120))

    assert inner.mean() > 0.75
    assert near(picture(gl)[inner], expected[inner], 2)
    gl.pipeline.transparency = "sorted"
    assert not near(picture(gl)[inner], expected[inner], 10)


@pytest.mark.parametrize("msaa", [1, 4])
@pytest.mark.parametrize("mode", MODES)
def test_no_layer_is_dropped_however_many_there_are(gl, mode, msaa):
    gl.pipeline.msaa, gl.pipeline.transparency, gl.pipeline.peel_layers = msaa, mode, 2
    flat_camera(gl.world)
    for z in (0, 0, 1, 2, 3, 4, 5, 5):
        gl.world.spawn(*quad((1, 1, 1, 0.1), z=z, material=GLASS))

    assert near(picture(gl)[70:170, 110:210], encode(1 - 0.9**8), 2.5)  # its diagonal seam too


@pytest.mark.parametrize("mode", ["weighted", "peeled"])
def test_order_independence_works_in_a_viewport_of_a_stack(offscreen_app, mode):
    app = offscreen_app
    app.pipeline.transparency = mode
    app.resize(160, 120)
    camera = app.world.get(layers.spawn(app.world, layers.crossing_panes, layers={0}), Camera)
    alone = picture(app)

    app.resize(320, 240)
    camera.viewport, camera.clear, camera.order = (0.5, 0, 0.5, 0.5), "depth", 1
    flat_camera(app.world, layers={1})
    app.world.spawn(*quad(layers.BACKGROUND, z=8, size=9, layer=1))
    stacked = picture(app)

    assert (np.abs(stacked[120:, 160:] - alone).max(axis=2) <= 1).mean() > 0.995
    assert len(np.unique(stacked[:120].reshape(-1, 3), axis=0)) == 1


@pytest.mark.parametrize("size", [3, 0.2])
@pytest.mark.parametrize("alpha", ["blend", "clip"])
def test_a_soft_edged_texture_leaves_no_fringe(offscreen_app, alpha, size):
    pixels = np.zeros((32, 32, 4), np.uint8)  # invisible texels are black, as editors leave them
    pixels[7:23, 7:23] = 255
    flat_camera(offscreen_app.world, background="white")
    offscreen_app.world.spawn(*quad(size=size, material=Material.unlit(texture=Texture(pixels), alpha=alpha)))

    assert picture(offscreen_app).min() >= 252


def test_a_soft_edge_does_not_hide_what_is_drawn_behind_it_later(gl):
    flat_camera(gl.world, background="blue")
    gl.world.spawn(*quad(z=1, material=GLASS.replace(texture=Texture([[(0, 0, 0, 0)]]), queue=2999)))
    gl.world.spawn(*quad("red", size=1, material=GLASS))

    assert (centre(picture(gl)), at(picture(gl), 0.8, 0)) == (RED, BLUE)


def test_glass_drawn_into_a_clear_render_texture_blends_as_it_would_directly(gl):
    texture = RenderTexture((32, 32))
    flat_camera(gl.world, target=texture, layers={1}, background="transparent")
    gl.world.spawn(*quad((1, 1, 1, 0.5), layer=1, material=GLASS))
    flat_camera(gl.world, layers={0})
    gl.world.spawn(*quad(material=GLASS.replace(texture=texture)))

    assert near(centre(picture(gl)), 188)


def test_glass_is_lit(either):
    flat_camera(either.world)
    sun(either.world, intensity=0.55)
    either.world.spawn(*quad((1, 1, 1, 0.5), material=Material.phong(specular=0, alpha="blend")))

    assert near(centre(picture(either)), encode(0.3))


def test_a_backdrop_in_an_early_queue_stays_behind_in_both_pipelines(either):
    flat_camera(either.world)
    either.world.spawn(*quad("red"))
    either.world.spawn(*quad("blue", z=1, size=9, material=Material.unlit(queue=1000, depth_write=False)))

    pixels = picture(either)

    assert (centre(pixels), at(pixels, 1.5, 0)) == ((255, 0, 0), (0, 0, 255))
