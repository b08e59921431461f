"""What other drivers lack, as far as this one can stand in for them."""

import ctypes
import re

import numpy as np
import pytest
from scenes import RED, centre, draws, flat_camera, picture, quad, sun

from vitrail import (
    Material,
    Mesh,
    MeshRenderer,
    Shader,
    ShaderError,
    Text,
    Texture,
    Transform,
    VitrailWarning,
)
from vitrail.components.material_features import MATERIAL_FEATURES
from vitrail.framework.graphics.assembly import stage_lines
from vitrail.framework.graphics.conditionals import live_lines
from vitrail.framework.graphics.glsl import Source, SourceLine
from vitrail.framework.graphics.sampler_limit import samplers_read
from vitrail.framework.platform.opengl import hidden_context
from vitrail.systems.render.record.programs import SHADERS


def test_no_driver_is_asked_to_copy_between_buffers(gl, monkeypatch):
    """Apple's OpenGL over Metal answers that with "NEEDS IMPLEMENTATION" in the log."""
    monkeypatch.setattr("pyglet.gl.glCopyBufferSubData", None)
    flat_camera(gl.world)
    places = Transform.many(position=[(1.8, 0, -n / 100) for n in range(2000)], scale=0.5)
    ids = gl.world.spawn_many(places, MeshRenderer.many(Mesh.quad(), color="red"), Material.unlit())
    gl.step(2)

    gl.world.get(ids[5], Transform).x = 0

    assert centre(picture(gl)) == RED


def test_every_draw_reads_an_array_for_attribute_0(either, monkeypatch):
    from pyglet import gl as opengl

    from vitrail.framework.graphics.gl.names import get_int

    seen = set()

    def watch(name):
        def checked(*arguments, draw=getattr(opengl, name)):  # noqa: B008
            program, text = (
                get_int(opengl.glGetIntegerv, opengl.GL_CURRENT_PROGRAM),
                ctypes.create_string_buffer(99),
            )
            places = []
            for index in range(get_int(opengl.glGetProgramiv, program, opengl.GL_ACTIVE_ATTRIBUTES)):
                opengl.glGetActiveAttrib(program, index, 99, None, opengl.GLint(), opengl.GLenum(), text)
                places.append(opengl.glGetAttribLocation(program, text))
            is_on = get_int(opengl.glGetVertexAttribiv, 0, opengl.GL_VERTEX_ATTRIB_ARRAY_ENABLED)
            seen.add((name, bool(is_on) and 0 in places))
            draw(*arguments)

        monkeypatch.setattr(opengl, name, checked)

    watch("glDrawArrays")
    watch("glDrawElementsInstanced")
    flat_camera(either.world, clear="skybox")
    either.world.spawn(*quad())
    either.world.spawn(Text("Hello"))

    either.step()

    assert seen == {("glDrawArrays", True), ("glDrawElementsInstanced", True)}


@pytest.mark.parametrize("stage", ["VERTEX", "FRAGMENT"])
def test_every_built_in_variant_fits_in_16_samplers(stage):
    """A variant reads no more than its template does with all its branches taken at once.

    That is with the maps of core glTF. A material with more may be reported, as the tests below show.
    """
    counts, core = {}, {"metallic_roughness_map", "normal_map", "occlusion_map", "emissive_map"}
    snippets = tuple(each.snippet for each in MATERIAL_FEATURES if core & set(each.maps))
    for path in SHADERS.parents[1].rglob("*.glsl"):
        lines = stage_lines(stage, path, None, frozenset(), snippets)
        # Only the stage is settled. The G-buffer's textures are read by screen passes, and never by a mesh.
        kept = [each for each in lines if not (path.stem == "mesh" and "u_gbuffer" in each.text)]
        names = {name for name, each in Source(tuple(kept)).uniforms.items() if "sampler" in each.type}
        of_vertices = {
            name for name in names if re.match("u_(poses|morphs|frames|instance_|previous_)", name)
        }
        names.discard("u_kept_texture")  # only an override with keep_shape has it, and that is never peeled
        # A blit has u_scene only for an effect with <samples>, which must then have no G-buffer to read too.
        assert not {"gbuffer", "samples"} <= Source(tuple(lines)).libraries
        if path.stem == "blit":
            names.discard("u_scene")
        counts[path.stem] = len(names & of_vertices if stage == "VERTEX" else names - of_vertices)

    assert max(counts.values()) == counts["mesh"] == (9 if stage == "VERTEX" else 16)


def reading(count, more=""):
    """Sums `count` textures, each of which is 1 / count red."""
    names = [f"map{number}" for number in range(count)]
    total = " + ".join(f"texture({name}, s.uv).rgb" for name in names)
    source = f"uniform sampler2D {', '.join(names)};\n{more}\n"
    source += f"void surface(inout Surface s) {{ s.color.rgb = {total}; }}"
    params = {name: Texture([[(1 / count, 0.0, 0.0)]], srgb=False) for name in names}
    return {"shader": Shader(source, name="greedy"), "params": params}


def test_16_textures_are_drawn_and_those_that_a_stage_does_not_read_are_not_counted(gl):
    unread = """
        uniform sampler2D spare, heights, detail;
        vec4 never_called() { return texture(spare, vec2(0.0)); }
        void vertex(inout Vertex v) { v.position.z += textureLod(heights, v.uv, 0.0).r; }
        #if defined(DETAILED) && !defined(PLAIN)
        #define DETAIL texture(detail, vec2(0.0))
        #endif
    """
    flat_camera(gl.world)
    gl.world.spawn(*quad(material=Material.unlit(**reading(16, unread))))

    assert centre(picture(gl)) == RED


def room():
    from pyglet import gl as opengl

    from vitrail.framework.graphics.gl.names import get_int

    with hidden_context():
        return get_int(opengl.glGetIntegerv, opengl.GL_MAX_TEXTURE_IMAGE_UNITS)


def complaint(match):
    """About a 17th texture: a warning if this driver can draw it, and an error if not."""
    return (
        pytest.warns(VitrailWarning, match=match) if room() > 16 else pytest.raises(ShaderError, match=match)
    )


def test_a_17th_texture_is_reported_though_this_driver_may_have_room(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad(material=Material.unlit(**reading(17))))

    with complaint("fragment stage of greedy reads 17 textures.*room for only 16.*map16"):
        assert centre(picture(gl)) == RED


def test_the_textures_of_a_material_and_its_lights_count_too(gl):
    flat_camera(gl.world)
    sun(gl.world, shadows=True)
    gl.world.spawn(*quad(material=Material.pbr(normal_map=Texture(np.ones((1, 1))), **reading(14))))

    with complaint("reads 17 textures(?=.*u_shadow_depth)(?=.*u_normal_map).*u_specular_albedo"):
        gl.step()


def test_more_textures_than_this_driver_has_is_an_error_that_counts_them(gl):
    flat_camera(gl.world)
    gl.step()
    gl.world.spawn(*quad(material=Material.unlit(**reading(room() + 1))))

    with pytest.raises(ShaderError, match=f"greedy reads {room() + 1} textures"):
        gl.step()


def test_an_array_counts_for_each_of_its_items():
    text = "uniform sampler2D maps[3];", "void main() { texture(maps[0], vec2(0.0)); }"

    assert samplers_read([SourceLine(each, "", 0) for each in text]) == ["maps"] * 3


@pytest.mark.parametrize(
    ("condition", "taken"),
    [
        ("if A == 2 && defined B", "first"),
        ("if !defined(C) && (A * 3 > 7 || B)", "first"),
        ("if !A == 1", "second"),
        ("if C", "second"),
        ("ifndef A", "second"),
        ("ifdef GONE", "second"),
        ("if 1 / 0 (", "second"),
    ],
)
def test_conditions_are_followed_as_a_compiler_follows_them(condition, taken):
    macros = "#define A 2", "#define B (A - 1)", "#define GONE", "#undef GONE"
    text = *macros, f"#{condition}", "first", "#elif B", "second", "#else", "third", "#endif"

    live = live_lines(SourceLine(each, "", 0) for each in text)

    assert [each.text for each in live if each.text[0] != "#"] == [taken]


def test_a_material_has_the_code_of_the_features_that_it_uses_and_no_more(app):
    def samplers(**maps):
        entity = app.world.spawn(*quad(material=Material.pbr(**maps)))
        app.step()
        app.world.despawn(entity)
        program = draws(app)[0].program
        lines = stage_lines("FRAGMENT", program.template, None, program.keywords, program.snippets)
        return set(samplers_read(lines)) - {"u_specular_albedo", "u_sheen_albedo"}

    flat_camera(app.world)
    names = [name for feature in MATERIAL_FEATURES for name in feature.maps]

    assert samplers() == set() and len(names) == 16
    for name in names:
        assert {each for each in samplers(**{name: Texture([[255]])}) if "map" in each} <= {f"u_{name}"}
    assert samplers(normal_map=Texture([[255]])) == {"u_normal_map"}


def test_no_shader_continues_a_line_as_only_glsl_4_2_may():
    sources = [path.read_text("utf-8") for path in SHADERS.parents[1].rglob("*.glsl")]
    sources += [each.snippet.text for each in MATERIAL_FEATURES]

    assert [line for text in sources for line in text.splitlines() if line.endswith("\\")] == []
