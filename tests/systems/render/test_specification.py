"""Vitrail relies only on what OpenGL 4.1 and GLSL 4.10 promise, though Mesa forgives more."""

import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from scenes import RED, at, centre, encode, flat_camera, near, picture, quad, sun
from uniformity import Flow

import vitrail as v
from vitrail.framework.graphics.assembly import stage_lines

HOLED = v.Texture(np.dstack([np.ones((8, 8, 3)), np.indices((8, 8)).sum(axis=0) % 2]))
RAMPED = """
uniform sampler2D ramp;
vec3 looked_up(float facing) { return texture(ramp, vec2(facing, 0.5)).rgb; }
vec3 shade(Surface s, LightSample light) {
    return looked_up(dot(s.normal, light.direction)) * light.color * light.shadow + 0.01;
}
"""
CUT = "void surface(inout Surface s) { if (s.uv.x < 0.5) discard; s.color.g += fwidth(s.uv.y) * 0.0; }"
CUT_EFFECT = "vec4 effect(vec2 uv) { if (uv.x < 0.5) discard; return texture(source, uv); }"


@pytest.fixture
def opengl(offscreen_app):
    from pyglet import gl

    return gl


def watch(monkeypatch, opengl, name, before):
    function = getattr(opengl, name)
    monkeypatch.setattr(opengl, name, lambda *given: (before(*given), function(*given))[1])


def glslang(text, stage, *options):
    if not shutil.which("glslangValidator"):
        pytest.skip("It needs glslangValidator.")
    command = ["glslangValidator", "--stdin", "-S", stage, *options]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize(
    ("body", "faults"),
    [
        ("if (x > 0.0) discard; f();", 1),
        ("if (x > 0.0) x = 1.0; else f();", 1),
        ("for (int n = 0; n < 3; n++) { f(); if (x > 0.0) break; f(); }", 1),
        ("for (int n = 0; n < most; n++) f(); if (x > 0.0) discard;", 0),
    ],
)
def test_the_check_of_derivatives_tells_right_from_wrong(body, faults):
    text = f"uniform int most; float x; void f() {{ x = dFdx(x); }} void main() {{ {body} }}"
    assert len(Flow(text).faults) == faults


@pytest.mark.slow
@pytest.mark.parametrize("pipeline", [v.DeferredPipeline, lambda: v.ForwardPipeline(transparency="peeled")])
def test_every_shader_of_a_busy_frame_is_valid_and_takes_only_defined_derivatives(app, pipeline):
    world, app.pipeline = app.world, pipeline()
    effects = [v.TAA(), v.DepthOfField(), v.Outline(), v.LightShafts(), v.Bloom(), v.ToneMap(), v.FXAA()]
    effects += [v.Reflections(), v.AmbientOcclusion(), v.Fog(), v.CustomEffect(v.Shader(CUT_EFFECT))]
    camera = world.get(flat_camera(world, effects=effects), v.Camera)
    camera.add_command_buffer("after_opaque", buffer := v.CommandBuffer())
    buffer.draw_renderers(material=v.Material.unlit(texture=HOLED, shader=v.Shader(CUT)), keep_shape=True)
    sun(world, shadows=True)
    for number in range(12):
        world.spawn(v.Transform((0, 0, 1)), v.Light.point(shadows=number == 0))
    toon = v.Material.phong(texture=HOLED, shader=v.Shader(RAMPED), params={"ramp": HOLED})
    coated = v.Material.pbr(normal_map=HOLED, clearcoat_normal_map=HOLED, anisotropy=0.5, clearcoat=1)
    for material in (
        toon.replace(alpha="clip"),
        toon.replace(alpha="blend", two_pass=True),
        coated.replace(shader=v.Shader(CUT)),
        v.Material.pbr(transmission=1, thickness=1),
    ):
        world.spawn(*quad(material=material))
    app.step()

    programs = [getattr(each, "program", None) for buffer in app.frame.buffers for each in buffer.commands]
    variants = {(each.template, each.shader, each.keywords, each.snippets) for each in programs if each}
    assert len(variants) > 20
    for variant in variants:
        text = "\n".join(line.text for line in stage_lines("FRAGMENT", *variant))
        glslang(text, "frag")
        assert Flow(glslang(text, "frag", "-E")).faults == set(), variant


def test_a_shade_that_takes_derivatives_is_lit_as_one_that_does_not(gl):
    flat_camera(gl.world)
    for x in np.linspace(-1.5, 1.5, 12):
        gl.world.spawn(v.Transform((x, x / 2, 0.3)), v.Light.point(range=0.8, intensity=0.05))
    wall = gl.world.spawn(*quad(size=4))
    ramp, pictures = v.Texture(np.linspace(0, 1, 16)[None]), []
    for text in RAMPED, RAMPED.replace("texture(", "textureLod(").replace("0.5))", "0.5), 0.0)"):
        options = {"shader": v.Shader(text), "params": {"ramp": ramp}, "texture": HOLED}
        gl.world.add(wall, v.Material.phong(alpha="clip", sampler=v.Sampler("nearest"), **options))
        pictures.append(picture(gl))
    assert pictures[0].max() > 100 and near(*pictures, 1)


@pytest.mark.parametrize(
    "text",
    [
        CUT,
        "void cut(float x) { while (true) { if (x < 0.5) discard; if (x >= 0.5) return; } }"
        "void surface(inout Surface s) { cut(s.uv.x); }",
    ],
)
def test_a_users_discard_cuts_a_hole(either, text):
    flat_camera(either.world)
    either.world.spawn(*quad("red", material=v.Material.unlit(shader=v.Shader(text))))
    pixels = picture(either)
    assert [at(pixels, x, 0) for x in (-0.5, 0.5)] == [(0, 0, 0), RED]


@pytest.mark.parametrize("is_promised", [False, True])
def test_edges_are_averaged_in_linear_light_and_no_old_driver_is_left_to_convert(
    opengl, monkeypatch, is_promised
):
    monkeypatch.setattr("vitrail.framework.graphics.gl.device.converts_everywhere", lambda: is_promised)
    relied_on = []

    def note(is_colour):
        relied_on.append(bool(is_colour and opengl.glIsEnabled(opengl.GL_FRAMEBUFFER_SRGB)))

    watch(
        monkeypatch, opengl, "glBlitFramebuffer", lambda *given: note(given[8] & opengl.GL_COLOR_BUFFER_BIT)
    )
    watch(monkeypatch, opengl, "glClear", lambda mask: note(mask & opengl.GL_COLOR_BUFFER_BIT))
    watch(monkeypatch, opengl, "glClearBufferfv", lambda *_: note(True))
    with v.App(backend="offscreen", size=(64, 32)) as app:
        # The second camera starts from a copy of its part of the picture, which ends half way over a pixel.
        flat_camera(app.world, background="#008040")
        flat_camera(
            app.world, order=1, clear="depth", layers={1}, viewport=(0.5, 0, 0.5, 1), effects=[v.Exposure()]
        )
        app.world.spawn(*quad("red", x=1 / 16, size=(4, 2, 1)))
        row = picture(app)[16]
    half = encode(np.array([1, 0.2159, 0.0513]) / 2)
    assert near(row[[2, 30, 60]], [(0, 128, 64), RED, (0, 128, 64)], 0.5)
    assert near(row[[16, 48]], [half, half])
    assert any(relied_on) == is_promised


@pytest.mark.parametrize("lag", [0, 2, 9])
def test_no_buffer_is_written_while_a_frame_in_flight_reads_it(gl, opengl, monkeypatch, lag):
    from vitrail.framework.graphics.gl.names import get_int
    from vitrail.framework.graphics.gl.textures import TABLE_UNITS

    fences, last_read, clashes, sizes, frame = {}, {}, [], Counter(), 0

    def written():
        return get_int(opengl.glGetIntegerv, opengl.GL_TEXTURE_BUFFER)

    def draw(*_):
        for unit in TABLE_UNITS.values():
            opengl.glActiveTexture(opengl.GL_TEXTURE0 + unit)
            held = opengl.GL_TEXTURE_BUFFER, 0, opengl.GL_TEXTURE_BUFFER_DATA_STORE_BINDING
            last_read[get_int(opengl.glGetTexLevelParameteriv, *held)] = frame

    def write(_kind, _start, size, _data):
        sizes[frame] += size
        clashes.append(last_read.get(written(), -99) >= frame - lag)

    def wait(fence, _flags, timeout):
        assert timeout == 0
        return opengl.GL_ALREADY_SIGNALED if fences[fence] < frame - lag else opengl.GL_TIMEOUT_EXPIRED

    watch(monkeypatch, opengl, "glDrawElementsInstanced", draw)
    watch(monkeypatch, opengl, "glBufferSubData", write)
    watch(
        monkeypatch,
        opengl,
        "glBufferData",
        lambda kind, *_: kind == opengl.GL_TEXTURE_BUFFER and last_read.pop(written(), 0),
    )
    monkeypatch.setattr(opengl, "glFenceSync", lambda *_: fences.setdefault(frame, frame))
    monkeypatch.setattr(opengl, "glClientWaitSync", wait)
    monkeypatch.setattr(opengl, "glDeleteSync", fences.pop)
    flat_camera(gl.world)
    places = v.Transform.many(position=[(9, 0, -n / 1000) for n in range(4000)], scale=0.5)
    ids = gl.world.spawn_many(places, v.MeshRenderer.many(v.Mesh.quad(), color="red"), v.Material.unlit())
    gl.world.spawn(*quad("blue", y=1.5, size=0.5))
    for frame in range(10):
        gl.world.get(ids[frame], v.Transform).x = frame % 2 - 1
        if frame:
            gl.world.get(ids[frame - 1], v.Transform).x = 9
        pixels = picture(gl)
        assert (centre(pixels) == RED, at(pixels, -1, 0) == RED) == (frame % 2 == 1, frame % 2 == 0)
    gl.close()

    assert clashes and not any(clashes) and not fences
    assert (sizes[9] < 1000) == (lag < 4)  # only the moved rows, unless every copy is still being read


def test_settling_light_sends_its_work_in_small_jobs(gl, opengl, monkeypatch):
    jobs = [0]
    for name in "glDrawArrays", "glDrawArraysInstanced":
        monkeypatch.setattr(opengl, name, lambda *_: jobs.append(jobs.pop() + 1))
    watch(monkeypatch, opengl, "glFlush", lambda: jobs.append(0))
    gl.world.resources[v.Environment].bounce_light = True
    gl.world.spawn(v.Transform(scale=4), v.MeshRenderer(v.Mesh.cube()), v.Material.pbr(roughness=0.1))
    v.settle_light(gl)
    assert sum(jobs) > 100 and max(jobs) <= 5  # as in a frame: place, snap, trace, gather and pack
