import os

import pytest
from scenes import BLACK, BLUE, GREEN, RED, at, centre, draws, encode, flat_camera, near, picture, quad, sun

from vitrail import Color, Columnar, Material, Shader, ShaderError, Texture, VitrailError, VitrailWarning


class Ember(Columnar):
    heat: float = 0.25
    glow: Color


def surface(body, head=""):
    return f"{head}\nvoid surface(inout Surface s) {{\n{body}\n}}\n"


def show(app, shader, *more, **options):
    flat_camera(app.world)
    app.world.spawn(*quad(material=Material.unlit(shader=shader, **options)), *more)
    return centre(picture(app))


def save(path, text):
    before = path.stat().st_mtime_ns if path.exists() else 0
    path.write_text(text)
    os.utime(path, ns=(before + 10**9,) * 2)


def test_a_surface_function_is_lit(either):
    flat_camera(either.world)
    sun(either.world)
    shader = Shader(surface("s.color.rgb = vec3(1, 0, 0); s.normal = vec3(0, 3, 4); s.emission.b = 0.5;"))
    either.world.spawn(*quad(material=Material.phong(specular=0, shader=shader)))

    assert near(centre(picture(either)), encode([0.85, 0, 0.5]))


def test_moved_and_clipped_vertices_cast_the_right_shadow(either):
    source = surface("s.color.a = step(0.5, s.uv.x);", "void vertex(inout Vertex v) { v.position.x -= 2.5; }")
    flat_camera(either.world)
    sun(either.world, intensity=0.5, shadows=True)
    either.world.spawn(*quad(size=8, material=Material.phong(specular=0)))
    either.world.spawn(
        *quad(x=5, z=20, material=Material.unlit(shader=Shader(source, reach=2.5), alpha="clip"))
    )

    assert near([at(picture(either), x, 0)[0] for x in (-0.5, 0.5)], encode([0.55, 0.05]))


@pytest.mark.parametrize("alpha", ["opaque", "blend"])
def test_properties_come_from_columns_and_do_not_split_the_batch(either, alpha):
    shader = Shader(surface("s.color.rgb = glow.rgb * heat;"), {"heat": Ember.heat, "glow": Ember.glow})
    material, changing = Material.unlit(shader=shader, alpha=alpha), Ember(0, "red")
    flat_camera(either.world)
    for x, more in ((-1.5, [changing]), (0, [Ember(0.5, "blue")]), (1.5, [])):
        either.world.spawn(*quad(x=x, size=1, material=material), *more)
    either.step()
    changing.heat = 1
    pixels = picture(either)

    assert near([at(pixels, x, 0) for x in (-1.5, 0, 1.5)], encode([(1, 0, 0), (0, 0, 0.5), (0.25,) * 3]))
    assert len(draws(either)) == 1


def test_parameters_of_each_type_and_their_defaults(gl):
    head = (
        "uniform float a = 0.25, b[2]; uniform int n; uniform bool on; uniform mat3 m; uniform sampler2D t;"
    )
    shader = Shader(surface("s.color.rgb = m * vec3(a + b[n], on ? texture(t, s.uv).g : 0.0, 0.0);", head))
    params = {
        "b": [0, 0.25],
        "n": 1,
        "on": True,
        "t": Texture([[GREEN]]),
        "m": [[0, 0, 0], [0, 1, 0], [1, 0, 0]],
    }

    assert near(show(gl, shader, params=params), encode([0, 1, 0.5]))


def test_one_materials_parameter_does_not_reach_the_next(gl):
    shader = Shader(surface("s.color.rgb = tint;", "uniform vec3 tint = vec3(0, 0, 1);"))
    gl.world.spawn(
        *quad(x=2, size=1, material=Material.unlit(shader=shader, params={"tint": "red"}, queue=1))
    )

    assert (show(gl, shader), at(picture(gl), 2, 0)) == (BLUE, RED)


def test_keywords_choose_variants_that_are_compiled_once(gl, monkeypatch):
    shader = Shader(surface("#ifdef COLD\ns.color.rg *= 0.0;\n#else\ns.color.gb *= 0.0;\n#endif"))
    gl.world.spawn(*quad(x=2, size=1, material=Material.unlit(shader=shader, keywords={"COLD"})))
    assert (show(gl, shader), at(picture(gl), 2, 0)) == (RED, BLUE)

    monkeypatch.setattr("vitrail.framework.graphics.gl.programs.Program", None)
    gl.world.spawn(*quad(x=-2, size=1, material=Material.unlit("cyan", shader=shader, keywords={"COLD"})))
    assert at(picture(gl), -2, 0) == BLUE


def test_a_whole_program(either):
    program = Shader("""
        #version 330
        #ifdef VERTEX
        out vec4 color;
        void main() {
            color = mesh_color();
            gl_Position = u_view_projection * model_matrix() * vec4(a_position, 1);
        }
        #else
        in vec4 color;
        out vec4 result;
        void main() { result = vec4(color.r, 0, 0, 1); }
        #endif
    """)

    assert show(either, program) == RED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_includes_and_files_as_windows_saves_them(gl, tmp_path, encoding):
    (tmp_path / "lib é").mkdir()
    (tmp_path / "lib é/a.glsl").write_text(
        "// café\nvec3 red() { return vec3(1, 0, 0); }", encoding, newline="\r\n"
    )
    text = surface("s.color.rgb = red();", '#include "lib é\\a.glsl"\n#include "lib é/a.glsl"')
    (tmp_path / "main.glsl").write_text(text, "utf-8-sig", newline="\r\n")

    assert show(gl, Shader.load(tmp_path / "main.glsl")) == RED


def test_a_compile_error_names_the_users_file_and_line(gl, tmp_path):
    save(tmp_path / "part.glsl", "/* one\ntwo */\nfloat broken() { return nonsense; }")
    save(tmp_path / "main.glsl", surface("\n\ns.colour = 1;", '#include "part.glsl"'))

    with pytest.raises(ShaderError, match=r"(?s)part\.glsl:3.*nonsense.*main\.glsl:5"):
        show(gl, Shader.load(tmp_path / "main.glsl"))


@pytest.mark.parametrize("broken", ["", surface("nonsense;"), '#include "nowhere.glsl"', None])
def test_a_changed_file_reloads_and_a_broken_save_keeps_the_last_good_program(gl, tmp_path, broken):
    path = tmp_path / "live.glsl"
    save(tmp_path / "color.glsl", "#define COLOR vec3(1, 0, 0)")
    save(path, surface("s.color.rgb = COLOR;", '#include "color.glsl"'))
    assert show(gl, Shader.load(path)) == RED
    save(tmp_path / "color.glsl", "#define COLOR vec3(0, 1, 0)")
    assert centre(picture(gl)) == GREEN

    path.unlink() if broken is None else save(path, broken)
    with pytest.warns(VitrailWarning, match="last good"):
        assert centre(picture(gl)) == GREEN
    assert centre(picture(gl)) == GREEN

    save(path, surface("s.color.rgb *= 0.0;"))
    assert centre(picture(gl)) == BLACK


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Shader("float nothing;"), "defines nothing"),
        (lambda: Shader("\n" * 60_000), "limit"),
        (lambda: Shader(surface("", '#include "nowhere.glsl"'), name="mine"), r"mine:1: .*nowhere\.glsl"),
        (lambda: Shader(surface(""), {"heat": 1}), "field of a Columnar"),
        (
            lambda: Material.unlit(shader=Shader(surface("", "uniform int n;")), params={"n": 1.5}),
            "whole number",
        ),
        (lambda: Material.unlit(params={"n": 1}), "needs a shader"),
    ],
)
def test_mistakes_are_found_without_opengl(action, message):
    with pytest.raises(VitrailError, match=message):
        action()


def test_a_utf16_file_says_so(tmp_path):
    (tmp_path / "wide.glsl").write_text(surface(""), "utf-16")

    with pytest.raises(ShaderError, match="Save it as UTF-8"):
        Shader.load(tmp_path / "wide.glsl")


def test_a_vertex_function_hands_values_to_a_surface_function_with_its_own_helpers(either):
    head = "float edge(float x) { return fwidth(x); }\nvoid vertex(inout Vertex v) { v.custom.x = 1.0; }"

    assert show(either, Shader(surface("s.color.rgb = vec3(s.custom.x, edge(1.0), 0);", head))) == RED


def test_a_users_names_do_not_clash_with_those_inside_vitrail(either):
    shader = Shader(surface("s.color.rgb = fold_normal + table_row();", INNER_NAMES))

    assert show(either, shader, params={"fold_normal": "red"}) == (255, 0, 255)


INNER_NAMES = "uniform vec3 fold_normal; vec3 table_row() { return vec3(0, 0, 1); }"


def test_a_color_and_the_same_numbers_are_different_parameters():
    shader = Shader(surface("s.color = tint;", "uniform vec4 tint;"))
    grey = 0.5, 0.5, 0.5, 1

    assert len({Material.unlit(shader=shader, params={"tint": each}) for each in (grey, Color(grey))}) == 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void surface(Surface s) {}", "`inout`"),
        (surface("s.color = texture(box, s.normal);", "uniform sampler3D box;"), "'box' has a type"),
        (surface("nonsense;"), r"string at .*test_shaders\.py:\d+\):3"),
    ],
)
def test_a_shader_that_cannot_work_says_why(gl, source, message):
    with pytest.raises(ShaderError, match=message):
        show(gl, Shader(source))


@pytest.mark.parametrize("call", ["", "load_properties();"])
def test_a_whole_program_is_given_its_properties(gl, call):
    text = """
        #ifdef VERTEX
        void main() { CALL gl_Position = u_view_projection * model_matrix() * vec4(a_position * heat, 1); }
        #else
        out vec4 result;
        void main() { CALL result = vec4(heat, 0, 0, 1); }
        #endif
    """
    program = Shader(text.replace("CALL", call), properties={"heat": Ember.heat})
    assert show(gl, program, Ember(heat=1)) == RED
