"""The commands of a frame that reuses what it can are those of a frame that is recorded afresh."""

import dataclasses
import functools
import sys
import types
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pytest
from scenes import flat_camera, quad

import vitrail as v
from vitrail import App, Camera, Effect, Light, Material, Mesh, MeshRenderer, RenderPass, Transform, pure
from vitrail.framework.frame_cache import Latest
from vitrail.framework.graphics.commands import BeginGroup, DrawMesh, DrawScreen
from vitrail.framework.graphics.instances import Instances, InstanceTable
from vitrail.systems.render.camera_renderer import CameraRenderer
from vitrail.systems.render.record.cameras import CameraPlan
from vitrail.systems.render.record.encoder import Encoder

GAIN = v.Shader("uniform float gain; vec4 effect(vec2 uv) { return texture(source, uv) * gain; }")
# A few kinds of edit at a time reach the rare cases of each sooner than all together do.
THEMES = {
    "stacks": "stack",
    "cameras": "camera camera camera size light environment places",
    "pipelines": "options options passes passes variable light",
    "effects": "effects an_effect an_effect an_effect material buffers",
    "assets": "assets material material places passes",
}
THEMES["everything"] = " ".join(THEMES.values())


@dataclass
class Tint(Effect):
    colors: list

    @pure
    def render(self, context, source, target):
        context.blit(source, context.get_temporary("half", scale=0.5), Material.unlit(self.colors[0]))
        context.blit("half", target)


def pick(random, *choices):
    return choices[random.integers(len(choices))]


class Stage:
    """Three cameras that are often a stack, and edits of all that a frame depends on."""

    def __init__(self, app):
        self.app, self.world, self.ink = app, app.world, {"color": "red"}
        self.mesh, self.texture = Mesh.cube().copy(), v.Texture([[(255, 255), (255, 0)]])
        self.marker, self.feed = Mesh.quad().copy(), v.RenderTexture((16, 16))
        self.cameras = [Camera(order=n, clear="depth" if n else "color") for n in range(3)]
        self.eyes = [Transform((n, 3, 8)).look_at((0, 0, 0)) for n in range(3)]
        self.lights = [Light.directional(), Light.point(range=9)]
        self.places = [Transform((n - 2, 0, 0)) for n in range(4)]
        for eye, camera in zip(self.eyes, self.cameras, strict=True):
            self.world.spawn(eye, camera)
        for light in self.lights:
            self.world.spawn(Transform((0, 4, 0)).look_at((1, 0, 1)), light)
        self.things = [
            self.world.spawn(each, MeshRenderer(self.mesh), Material.phong()) for each in self.places
        ]
        self.world.spawn(
            Transform(), MeshRenderer(self.mesh, layer=1), Material.unlit("#f008", alpha="blend")
        )

    def edit_stack(self, random):
        name, values = pick(
            random,
            ("clear", ["color", "depth", "depth", "nothing"]),
            ("effects", [[], [v.Exposure()]]),
            ("viewport", [(0, 0, 0.5, 1), (0, 0, 0.5, 1), (0.5, 0, 0.5, 1)]),
            ("target", [None, self.feed]),
            ("render_scale", [1, 0.5]),
        )
        value = pick(random, *values)
        for camera in self.cameras if random.random() < 0.3 else [pick(random, *self.cameras)]:
            setattr(camera, name, value)

    def edit_camera(self, random):
        name, values = pick(
            random,
            ("clear", ["color", "skybox", "depth"]),
            ("order", [0, 1, 2, 3]),
            ("background", ["red", "blue"]),
            ("layers", [{0}, {0, 1}]),
            ("clip_plane", [None, (0, 1, 0, 0)]),
        )
        setattr(pick(random, *self.cameras), name, pick(random, *values))

    def edit_effects(self, random):
        every = [v.Fog(), v.AmbientOcclusion(), v.Reflections(), v.TAA(), v.DepthOfField(), v.Exposure()]
        every += [v.Bloom(), v.ToneMap(), v.CustomEffect(GAIN, {"gain": 1.0}), Tint(["red"])]
        chosen = [each for each in every if random.random() < 0.4]
        self.cameras[0].effects = pick(random, chosen, [v.Exposure(), v.ToneMap()])

    def edit_an_effect(self, random):
        for effect in self.cameras[0].effects:
            match effect:
                case v.Fog():
                    effect.density, effect.sky = random.random(), pick(random, 0, 1)
                case v.Exposure():
                    effect.stops = random.normal()
                case v.ToneMap() if random.random() < 0.5:
                    effect.dither = not effect.dither
                case v.CustomEffect():
                    effect.params["gain"] = random.random()
                case Tint():
                    effect.colors[0] = pick(random, "blue", "green")

    def edit_places(self, random):
        pick(random, *self.eyes).x += 0.1
        pick(random, *self.places).y = pick(random, 0, 0.5, 99)

    def edit_material(self, random):
        looks = (
            Material.pbr(),
            Material.unlit(alpha="blend"),
            Material.phong(texture=self.texture, alpha="clip"),
        )
        self.world.add(
            pick(random, *self.things), pick(random, *looks, Material.pbr(transmission=1, thickness=1))
        )

    def edit_assets(self, random):
        self.texture.update(random.integers(0, 256, (2, 2, 4)))
        mesh = pick(random, self.mesh, self.marker)
        mesh.update(positions=mesh.positions * 1.01, colors=np.ones((len(mesh.positions), 4)))

    def edit_light(self, random):
        light = pick(random, *self.lights)
        light.shadows, light.intensity = pick(random, False, True), pick(random, 0, 1, 1, 2)

    def edit_environment(self, random):
        environment = self.world.resources[v.Environment]
        environment.sky_light, environment.horizon = pick(random, False, True), random.random(3)

    def edit_size(self, random):
        self.app.resize(pick(random, 32, 48), 32)

    def edit_options(self, random):
        name, values = pick(
            random,
            *[("transparency", ["sorted", "weighted", "peeled", "peeled"]), ("peel_layers", [1, 2, 3])] * 2,
            ("msaa", [1] if isinstance(self.app.pipeline, v.DeferredPipeline) else [1, 4]),
            ("shadow_resolution", [256, 512]),
        )
        setattr(self.app.pipeline, name, pick(random, *values))

    def edit_passes(self, random):
        ink, marker, pipeline = self.ink, self.marker, self.app.pipeline

        @pure
        def ghosts(context):
            context.draw_renderers(layers={1}, material=Material.unlit(ink["color"]))
            context.draw_mesh(marker, Material.unlit())

        @pure
        def trail(context):
            context.blit("camera_color", "trail")

        if "own" not in pipeline.passes:
            pipeline.insert("own", ghosts, before="transparent")
        elif random.random() < 0.2:
            self.app.pipeline = pick(random, v.ForwardPipeline, v.DeferredPipeline)(shadow_resolution=256)
        else:
            kept = RenderPass(trail, writes=["camera_color"], keeps=["trail"])
            pipeline.replace("own", pick(random, ghosts, kept, lambda context: context.clear("blue")))

    def edit_variable(self, random):
        self.ink["color"] = pick(random, "red", "green", "blue")

    def edit_buffers(self, random):
        buffer, camera = v.CommandBuffer(), pick(random, *self.cameras)
        buffer.set_global("gain", random.random())
        if camera.buffers.entries:
            camera.remove_command_buffer(*camera.buffers.entries[0])
        elif random.random() < 0.5:
            camera.add_command_buffer("before_opaque", buffer)
        else:
            self.app.execute(buffer)


def described(value, textures):
    """Plain data. A texture is known by when it was first seen, so sharing and history must match too."""
    match value:
        case str() | int() | float() | bytes() | None:
            return value
        case v.RenderTexture():
            return textures.setdefault(value, len(textures)), value.name, value.size, value.samples
        case np.ndarray():
            return value.tobytes()
        case Instances():
            return np.asarray(value.listed).tobytes()
        case Mapping():
            return {key: described(value[key], textures) for key in sorted(value)}
        case tuple() | list():
            return [described(each, textures) for each in value]
        case frozenset():
            return value
        case v.Texture() | Mesh() | InstanceTable() | Material():
            return type(value)
    if dataclasses.is_dataclass(value):
        return [
            type(value),
            *(described(getattr(value, f.name), textures) for f in dataclasses.fields(value)),
        ]
    return str(value)


def forget_everything(app):
    renderer = app._renderer
    renderer.forget_commands()
    renderer._planner._key = None
    for camera in renderer._cameras.values():
        camera._latest = Latest()


def groups(app):
    """Each recording of a pass makes a new one."""
    commands = [each for buffer in app.frame.buffers for each in buffer.recorded]
    return [each for each in commands if isinstance(each, BeginGroup)]


def compare_over_random_edits(theme, edits):
    """Gives how many passes and effects were reused, and how many there were."""
    with App(size=(32, 32), backend="none") as app, App(size=(32, 32), backend="none") as twin:
        stages, randoms = [Stage(app), Stage(twin)], [np.random.default_rng(edits) for _ in range(2)]
        textures, history, reused, total, before = [{}, {}], [], 0, 0, []
        for _ in range(edits):
            forget_everything(twin)
            frames = []
            for stage, random, seen in zip(stages, randoms, textures, strict=True):
                name = pick(random, *THEMES[theme].split())
                getattr(stage, f"edit_{name}")(random)
                stage.app.step()
                frames.append([described(each.recorded, seen) for each in stage.app.frame.buffers])
            history.append(name)
            if frames[0] != frames[1]:
                raise AssertionError(f"A reused frame differs after {history}")
            now = groups(app)
            reused, total, before = reused + len({*map(id, now)} & {*map(id, before)}), total + len(now), now
        return reused, total


@pytest.mark.parametrize("edits", [25, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.parametrize("theme", THEMES)
def test_a_reused_frame_has_the_commands_of_a_fresh_one(theme, edits):
    reused, total = compare_over_random_edits(theme, edits)
    assert reused > total / 5


def overlook(monkeypatch, fields):
    """Have a pass's last commands pass for those of any value of some inputs."""
    original = CameraRenderer._reusable

    def reusable(self, name, inputs):
        if name and name in self._before and (old := self._before[name].inputs) is not None:
            new = type(old)(*inputs)
            for field in fields:
                if field in CameraPlan._fields:
                    old = old._replace(camera=old.camera._replace(**{field: getattr(new.camera, field)}))
                else:
                    old = old._replace(**{field: getattr(new, field)})
            self._before[name] = self._before[name]._replace(inputs=old)
        return original(self, name, inputs)

    monkeypatch.setattr(CameraRenderer, "_reusable", reusable)


# Inputs that seldom change but together, such as a camera's scale and its size, are overlooked together.
OVERLOOKED = {
    "stacks": [
        *("is_first_on_texture", "viewport", "opens_stack", "hdr", "opens_hdr opens_stack"),
        *("closes_hdr effect_ids image_effects", "render_scale rect"),
    ],
    "cameras": ["clear", "watched", "surface rect viewport", "keywords", "lit_keywords", "has_shadows"],
    "pipelines": ["function", "transparency", "peel_layers", "watched"],
    "effects": ["arguments", "watched"],
    "assets": ["watched"],
    "everything": ["bindings"],
}


@pytest.mark.slow
@pytest.mark.parametrize(("theme", "fields"), [(key, each) for key in OVERLOOKED for each in OVERLOOKED[key]])
def test_the_comparison_notices_an_input_that_is_overlooked(monkeypatch, theme, fields):
    if fields == "watched":
        monkeypatch.setattr(Encoder, "watch", lambda self, read, subject: read(subject))
    else:
        overlook(monkeypatch, fields.split())
    with pytest.raises(AssertionError, match="A reused frame differs"):
        compare_over_random_edits(theme, 300)


def commands(app):
    app.step()
    return app.frame.buffers[0].recorded


def draws(app):
    return [
        each for each in commands(app) if isinstance(each, DrawMesh | DrawScreen) and "light" not in str(each)
    ]


@pytest.mark.parametrize("pipeline", [v.ForwardPipeline, v.DeferredPipeline])
def test_built_in_and_pure_passes_are_reused_around_those_that_cannot_be(app, pipeline):
    @pure
    def ghosts(context):
        context.draw_renderers(layers={1}, material=Material.unlit("cyan"))

    app.pipeline = pipeline(transparency="weighted")
    app.pipeline.insert("ghosts", ghosts, before="transparent")
    app.pipeline.insert("plain", lambda context: context.clear(depth=1), before="effects")
    effects = [v.Fog(), v.AmbientOcclusion(), v.Reflections(), v.DepthOfField(), v.LightShafts(), v.Bloom()]
    effects += [
        Tint(["red"]),
        v.CustomEffect(GAIN),
        v.ToneMap(),
        v.ColorGrade(),
        v.FXAA(),
        fade := v.Vignette(),
    ]
    app.world.spawn(eye := Transform((0, 0, 9)), Camera(clear="skybox", effects=effects))
    app.world.spawn(*quad(layer=1, material=Material.unlit(alpha="blend")))
    app.world.spawn(place := Transform(), MeshRenderer(Mesh.cube()))
    before = draws(app)

    eye.x, place.y, fade.strength = 0.1, 0.2, 0.9
    after = draws(app)

    assert after[:-1] == before[:-1] and after[-1] is not before[-1]


def clears_to(app):
    return [str(each) for each in commands(app) if str(each).startswith("clear")][-1][16:23]


def test_fading_the_background_records_only_the_clear_anew(app):
    app.world.spawn(Transform((0, 0, 9)), camera := Camera(background="red", effects=[v.Bloom()]))
    app.world.spawn(Transform(), MeshRenderer(Mesh.cube()))
    before = draws(app)

    camera.background = "blue"

    assert any(str(each).startswith("clear") and "#0000ff" in str(each) for each in commands(app))
    assert list(map(id, draws(app))) == list(map(id, before))


def test_a_pure_pass_follows_what_it_reaches_for_outside_its_inputs(app):
    camera = app.world.get(flat_camera(app.world), Camera)
    app.world.spawn(place := Transform())
    shades, array, name = {"now": ["red"]}, np.array([1.0, 0, 0]), "red"

    def by_default(context, colors=shades["now"]):
        context.clear(colors[0])

    passes = [
        lambda context: context.clear(context.camera.background),
        lambda context: context.clear(context.world.resources[v.Environment].horizon),
        lambda context: context.clear("blue" if place.x else "red"),
        lambda context: context.clear(shades["now"][0]),
        lambda context: context.clear(array),
        lambda context: context.clear(name),
        by_default,
    ]
    app.pipeline.insert("own", passes[0])
    for each in passes:
        app.pipeline.replace("own", pure(each))
        for name, expected in (("red", "#ff0000"), ("blue", "#0000ff")):
            if each in passes[:2]:
                camera.background = app.world.resources[v.Environment].horizon = name
            place.x, shades["now"][0], array[:] = name == "blue", name, v.Color(name)[:3]
            assert [clears_to(app), clears_to(app)] == [expected] * 2, passes.index(each)


SHADE = "red"
options = types.ModuleType("options")


class Options:
    shade = "red"


@dataclass
class Painter:
    shade = "red"  # not a field

    @property
    def chosen(self):
        return SHADE

    @pure
    def by_class(self, context):
        context.clear(self.shade)

    @pure
    def by_property(self, context):
        context.clear(self.chosen)


def by_import(context):
    from options import shade

    context.clear(shade)


def test_a_pure_pass_follows_capitals_modules_classes_properties_and_swapped_functions(app, monkeypatch):
    flat_camera(app.world)
    monkeypatch.setitem(sys.modules, "options", options)
    choose = None
    reused = [
        pure(lambda context: context.clear(SHADE)),
        pure(lambda context: context.clear(options.shade)),
        pure(lambda context: context.clear(v.Color(np.str_(Options.shade)))),
        pure(lambda context: context.clear(choose())),
        Painter().by_class,
        Painter().by_property,
    ]
    app.pipeline.insert("own", reused[0])
    for each in [*reused, pure(by_import), pure(lambda context: context.clear(vars(options)["shade"]))]:
        app.pipeline.replace("own", each)
        for name, expected in (("red", "#ff0000"), ("blue", "#0000ff")):
            for owner in (options, Options, Painter):
                monkeypatch.setattr(owner, "shade", name, raising=False)
            monkeypatch.setitem(globals(), "SHADE", name)
            choose = lambda name=name: name  # noqa: E731
            assert clears_to(app) == expected, each
            clears = [[c for c in commands(app) if str(c).startswith("clear")][-1] for _ in range(2)]
            assert (clears[0] is clears[1]) == (each in reused), each


def test_a_pure_pass_follows_a_constant_that_becomes_an_array(app, monkeypatch):
    flat_camera(app.world)
    app.pipeline.insert("own", pure(lambda context: context.clear(SHADE)))
    monkeypatch.setitem(globals(), "SHADE", (1, 0, 0))
    assert clears_to(app) == "#ff0000"
    monkeypatch.setitem(globals(), "SHADE", array := np.array([0.0, 1, 0]))
    assert clears_to(app) == "#00ff00"
    array[2] = 1
    assert clears_to(app) == "#00ffff"


def test_purity_is_not_passed_on_to_a_wrapper_or_to_a_subclasss_own_render(app):
    calls = []

    def note():
        calls.append(1)

    @functools.wraps(pure(lambda context: None))
    def wrapper(context):
        note()

    class Counted(v.Bloom):
        def render(self, context, source, target):
            note()
            super().render(context, source, target)

    app.pipeline.insert("wrapper", wrapper)
    flat_camera(app.world, effects=[Counted()])
    app.step(3)
    assert len(calls) == 6
    with pytest.raises(v.ArgumentError, match="@pure on the line above"):
        pure(functools.partial(wrapper))


def test_a_stack_keeps_one_picture_when_many_buffers_run_between_frames(app):
    flat_camera(app.world)
    flat_camera(app.world, order=1, clear="depth", effects=[v.Exposure()])
    app.step()
    for _ in range(130):
        app.execute(v.CommandBuffer())
    app.world.get(1, Camera).background = "red"
    app.step()
    targets = [
        each for buffer in app.frame.buffers for each in buffer.recorded if "HDR picture +" in str(each)
    ]
    assert len({each.colors[0] for each in targets}) == 1
