"""Whatever is kept from frame to frame, the picture is the one that a new App would draw."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from scenes import picture, quad

from vitrail import (
    App,
    Bloom,
    Camera,
    CustomEffect,
    DeferredPipeline,
    Effect,
    Environment,
    Exposure,
    Fog,
    ForwardPipeline,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    RenderTexture,
    Shader,
    Text,
    Texture,
    Transform,
    pure,
)
from vitrail.framework.graphics.commands import DrawMesh

PULSE = Shader("uniform float gain; void surface(inout Surface s) { s.color.rgb *= gain; }")


class Tag:
    pass


@dataclass
class Stage:
    app: App
    camera: Camera
    eye: Transform
    lights: list
    mesh: Mesh
    texture: Texture
    things: list = field(default_factory=list)

    def add(self, random):
        looks = [
            Material.phong(),
            Material.pbr(),
            Material.phong(texture=self.texture, alpha="clip"),
            Material.unlit("#f808", alpha="blend"),
            Material.phong(shader=PULSE, params={"gain": 0.5}),
        ]
        place = Transform(random.uniform((-3, 0.5, -3), (3, 2, 3)))
        renderer = MeshRenderer(self.mesh, color=random.random(3))
        self.things.append(self.app.world.spawn(place, renderer, looks[len(self.things) % 5]))

    def any(self, random, kind):
        return self.app.world.get(self.things[random.integers(len(self.things))], kind)


def stage(app):
    world, random = app.world, np.random.default_rng(0)
    app.pipeline = ForwardPipeline(msaa=1, shadow_resolution=256)
    world.spawn(eye := Transform((0, 6, 8)).look_at((0, 0, 0)), camera := Camera(clear="skybox"))
    lights = [Light.directional(intensity=0.5, shadows=True), Light.point("red", 9, range=9, shadows=True)]
    world.spawn(Transform().look_at((1, -2, -1)), lights[0])
    world.spawn(Transform((0, 4, 0)), lights[1])
    world.spawn(Transform(), MeshRenderer(Mesh.plane(30)))
    made = Stage(app, camera, eye, lights, Mesh.cube().copy(), Texture([[(255, 255), (255, 0)]]))
    for _ in range(8):
        made.add(random)
    return made


def nudge(place, random):
    place.position += random.uniform(-0.4, 0.4, 3)


def toggle(owner, name):
    setattr(owner, name, not getattr(owner, name))


def swap_pipeline(s, random):
    s.app.pipeline = (
        DeferredPipeline(shadow_resolution=256)
        if random.random() < 0.5
        else ForwardPipeline(shadow_resolution=512)
    )


def pure_pass(s, random):
    color = tuple(random.random(4))

    @pure
    def paint(context):
        context.draw_renderers(material=Material.unlit(color, alpha="blend"))

    (s.app.pipeline.replace if "paint" in s.app.pipeline.passes else s.app.pipeline.insert)("paint", paint)


CHANGES = {
    "nothing": lambda s, r: None,
    "move one": lambda s, r: nudge(s.app.world.get(s.things[0], Transform), r),
    "move any": lambda s, r: nudge(s.any(r, Transform), r),
    "mirror": lambda s, r: setattr(s.any(r, Transform), "scale", (-1, 1, 1)),
    "move the eye": lambda s, r: nudge(s.eye, r),
    "colour": lambda s, r: setattr(s.any(r, MeshRenderer), "color", r.random(4)),
    "hide": lambda s, r: toggle(s.any(r, MeshRenderer), "visible"),
    "cast": lambda s, r: toggle(s.any(r, MeshRenderer), "cast_shadows"),
    "spawn": lambda s, r: s.add(r),
    "despawn": lambda s, r: len(s.things) > 3 and s.app.world.despawn(s.things.pop(2)),
    "tag": lambda s, r: s.app.world.add(s.things[r.integers(3)], Tag()),
    "parent": lambda s, r: s.app.world.set_parent(s.things[1], s.things[0]),
    "material": lambda s, r: s.app.world.add(s.things[r.integers(3)], Material.unlit(r.random(3))),
    "mesh": lambda s, r: s.mesh.update(positions=s.mesh.positions * r.uniform(0.7, 1.3)),
    "texture": lambda s, r: s.texture.update(r.integers(0, 256, (2, 2, 4))),
    "shadows": lambda s, r: toggle(s.lights[r.integers(2)], "shadows"),
    "light": lambda s, r: setattr(s.lights[r.integers(2)], "color", r.random(3)),
    "sky": lambda s, r: setattr(s.app.world.resources[Environment], "horizon", r.random(3)),
    "sky light": lambda s, r: toggle(s.app.world.resources[Environment], "sky_light"),
    "effects": lambda s, r: setattr(s.camera, "effects", [Exposure(), Fog(), Bloom()][: r.integers(4)]),
    "an effect": lambda s, r: s.camera.effects and setattr(s.camera.effects[0], "stops", r.normal()),
    "viewport": lambda s, r: setattr(s.camera, "viewport", (0, 0, r.uniform(0.5, 1), 1)),
    "second camera": lambda s, r: s.app.world.spawn(
        Transform((0, 9, 0.1)).look_at((0, 0, 0)), Camera(order=1, viewport=(0, 0, 0.3, 0.3))
    ),
    "stacked camera": lambda s, r: s.app.world.spawn(
        Transform((0, 1, 6)), Camera(order=int(r.integers(1, 3)), clear="depth", effects=[Exposure(-1)])
    ),
    "scale": lambda s, r: setattr(s.camera, "render_scale", 1.5 - s.camera.render_scale),
    "pure pass": pure_pass,
    "resize": lambda s, r: s.app.resize(int(r.integers(60, 90)), 60),
    "transparency": lambda s, r: setattr(
        s.app.pipeline, "transparency", str(r.choice(["sorted", "weighted"]))
    ),
    "pipeline": swap_pipeline,
}


@pytest.mark.slow
@pytest.mark.usefixtures("offscreen_app")
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@example(["nothing", "mesh", "mesh"])
@given(st.lists(st.sampled_from([*CHANGES, *["move one"] * 12]), min_size=6, max_size=14))
def test_a_picture_does_not_depend_on_the_frames_before(names):
    def played(count, stepping):
        with App(size=(80, 60), backend="offscreen") as app:
            made, random, pictures = stage(app), np.random.default_rng(1), []
            for name in names[:count]:
                CHANGES[name](made, random)
                pictures += [picture(app)] if stepping else []
            return pictures if stepping else picture(app)

    for count, kept in enumerate(played(len(names), stepping=True), 1):
        assert np.array_equal(kept, played(count, stepping=False)), names[:count]


@pytest.mark.parametrize("name", CHANGES)
def test_each_change_shows_after_quiet_frames(offscreen_app, name):
    with App(size=(80, 60), backend="offscreen") as fresh:
        offscreen_app.resize(80, 60)
        for app, frames in ((offscreen_app, 3), (fresh, 0)):
            made = stage(app)
            made.camera.effects = [Exposure(1)]
            for _ in range(frames):
                app.step()
                made.app.world.get(made.things[0], Transform).x += 0.125
            made.app.world.get(made.things[0], Transform).position = 0, 1, 0
            app.step(frames)
            CHANGES[name](made, np.random.default_rng(2))
        assert np.array_equal(picture(offscreen_app), picture(fresh))


def recorded(app):
    app.step()
    return [
        each for each in app.frame.buffers[0].recorded if isinstance(each, DrawMesh) and not each.is_auxiliary
    ]


def test_draws_are_reused_as_things_and_the_camera_move_and_still_say_where_they_are(app):
    made = stage(app)
    first, frame = recorded(app), app.frame
    mover = app.world.get(made.things[0], Transform)
    was, mover.x, made.eye.x = mover.x, 0.25, 0.01

    assert recorded(app) == first

    def places(frame):
        return [x for draw in frame.buffers[0].draws for x in draw.matrices[:, 0, 3].tolist()]

    assert (set(places(frame)) - set(places(app.frame)), set(places(app.frame)) - set(places(frame))) == (
        {was},
        {0.25},
    )


def test_draws_that_a_pass_keeps_are_drawn_where_they_were(gl):
    gl.world.spawn(Transform((0, 0, 10)), Camera.orthographic(4))
    place, *looks = quad("red", x=-1, size=1)
    gl.world.spawn(place, *looks)
    kept = []

    def trail(context):
        kept.extend(context.cull().draws())
        context.draw(list(kept))

    gl.pipeline.insert("trail", trail)
    gl.step()
    place.x = 1

    assert picture(gl)[120, [100, 160, 220], 0].tolist() == [255, 0, 255]


def test_a_camera_on_a_texture_and_moving_text_follow_changes(gl):
    feed = RenderTexture((8, 8))
    gl.world.spawn(Transform(), camera := Camera(target=feed, background="red"))
    gl.world.spawn(text := Text("I", background="white", color="white"))
    gl.step(3)

    camera.background, text.offset = "blue", (100, 100)
    pixels = picture(gl)

    assert (feed.read()[0, 0].tolist(), pixels[105, 103, 0], pixels[5, 3, 0]) == ([0, 0, 255, 255], 255, 0)


def test_effects_that_hold_arrays_or_are_equal_can_be_replaced(gl):
    @dataclass
    class Flash(Effect):
        unused: np.ndarray
        color: str = field(default="red", compare=False)

        def render(self, context, source, target):
            context.clear(self.color)

    tint = CustomEffect(Shader("uniform vec4 k; vec4 effect(vec2 uv) { return texture(source, uv) * k; }"))
    gl.world.spawn(Transform(), camera := Camera())
    for color, share, expected in (("red", 1, [255, 0, 0]), ("blue", 1, [0, 0, 255]), ("blue", 0, [0, 0, 0])):
        camera.effects, tint.params = [Flash(np.zeros(3), color), tint], {"k": np.full(4, share)}
        assert picture(gl)[0, 0].tolist() == expected


def test_what_a_pass_moves_is_culled_and_drawn_where_it_was_until_the_next_frame(gl):
    gl.world.spawn(Transform((0, 0, 10)), Camera.orthographic(4))
    place, *looks = quad("red")
    gl.world.spawn(place, *looks)
    gl.pipeline.insert("jump", lambda context: setattr(place, "x", 90 - place.x), before="opaque")
    assert [picture(gl)[120, 160, 0] for _ in range(4)] == [255, 0, 255, 0]
