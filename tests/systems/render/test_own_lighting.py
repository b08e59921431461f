"""`shade`, and `#include <lights>`."""

import numpy as np
import pytest
from scenes import centre, decode, encode, flat_camera, near, picture, quad, sun

from vitrail import (
    AmbientOcclusion,
    ArgumentError,
    Camera,
    CustomEffect,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Shader,
    ShaderError,
    Transform,
)

RESPONSE = """
vec3 respond(vec3 normal, vec3 to_eye, vec3 base, float specular, float shininess, LightSample light) {
    float facing = dot(normal, light.direction), aligned = clamp(dot(to_eye, reflect(-light.direction,
        normal)), 0.0, 1.0);
    return facing > 0.0 ? light.color * light.shadow * (facing * base + specular * pow(aligned,
        shininess)) : vec3(0.0);
}
"""
SHADE = Shader(
    RESPONSE + "vec3 shade(Surface s, LightSample l) { return respond(s.normal, s.to_eye, s.color.rgb, "
    "s.specular, s.shininess, l); }"
)
PROGRAM = Shader(
    "#include <lights>\n"
    + RESPONSE
    + """
    #ifdef VERTEX
    out vec3 position, normal;
    void main() {
        position = (model_matrix() * vec4(a_position, 1.0)).xyz;
        normal = normal_to_world(a_normal);
        gl_Position = u_view_projection * vec4(position, 1.0);
    }
    #else
    in vec3 position, normal;
    out vec4 result;
    void main() {
        result = vec4(vec3(0.05), 1.0);
        vec3 n = normalize(normal), to_eye = normalize(u_camera_pose[3].xyz - position);
        for (int i = 0; i < light_count(position); i++) result.rgb += respond(n, to_eye, vec3(1.0), 0.5,
            8.0, get_light(i, position, n));
    }
    #endif
    """
)


def lit_scene(world):
    """Every kind of light, enough of them for clusters, and shadows through glass."""
    world.spawn(Transform((0, 5, 7)).look_at((0, 0, 0)), Camera())
    sun(world, (1, -2, -1), intensity=0.3, shadows=True)
    world.spawn(Transform((3, 5, 2)).look_at((0, 0, 0)), Light.spot("orange", 9, angle=70, shadows=True))
    world.spawn(Transform((-3, 3, 2)), Light.point("cyan", 3, shadows=True))
    places = world.random.uniform((-4, 0.6, -4), (4, 1, 4), (30, 3))
    world.spawn_many(Transform.many(places), Light.many(kind="point", range=2, intensity=0.2))
    world.spawn(
        Transform((-1, 3, 1), scale=(2, 0.01, 2)),
        MeshRenderer(Mesh.cube()),
        Material.unlit("red", alpha="multiply"),
    )
    shapes = (Mesh.plane(30), 0, 1), (Mesh.sphere(), 1.3, 2.5)
    return [world.spawn(Transform((0, y, 0), scale=size), MeshRenderer(mesh)) for mesh, y, size in shapes]


def dressed(app, things, material):
    for each in things:
        app.world.add(each, material)
    return picture(app)


@pytest.mark.parametrize("mode", [None, "sorted", "weighted", "peeled"])
def test_phong_by_shade_matches_the_built_in_one(either, mode):
    things, options = lit_scene(either.world), {"color": "#ffffffc0", "alpha": "blend"} if mode else {}
    either.pipeline.transparency = mode or "sorted"
    built_in = dressed(either, things, Material.phong(shininess=8, **options))
    assert (
        np.abs(dressed(either, things, Material.phong(shininess=8, shader=SHADE, **options)) - built_in).max()
        <= 1
    )


def test_phong_by_a_whole_program_matches_too(gl):
    things = lit_scene(gl.world)
    built_in = dressed(gl, things, Material.phong(shininess=8))
    errors = np.abs(dressed(gl, things, Material.unlit(shader=PROGRAM)) - built_in).max(axis=2)
    assert (errors > 1).sum() < 200  # on the ball's rim, where the built-in one widens its highlights


def test_light_0_is_the_brightest_sun_and_an_index_past_the_end_is_dark(either):
    flat_camera(either.world)
    either.world.spawn(Transform((0, 0, 1)), Light.point("blue", 9))
    sun(either.world, color="red", intensity=0.2)
    sun(either.world, color="lime", intensity=0.5)
    first = Shader(
        "#include <lights>\nvoid surface(inout Surface s) { s.color.rgb = get_light(0, s.position).color"
        " + get_light(3, s.position).color; }"
    )
    either.world.spawn(*quad(material=Material.unlit(shader=first)))
    assert near(centre(picture(either)), encode([0, 0.5, 0]))


def test_an_effect_finds_shadows_and_their_tint(either):
    shadows = Shader(
        "#include <lights>\nvec4 effect(vec2 uv) { return vec4(get_light(0, vec3(4.0 * uv.x - 2.0, uv.y "
        "- 0.5, 0.0)).shadow, 1.0); }"
    )
    flat_camera(either.world, effects=[CustomEffect(shadows)])
    sun(either.world, shadows=True)
    either.world.spawn(*quad(size=8, material=Material.phong()))
    either.world.spawn(*quad(x=-1.5, z=20))
    either.world.spawn(*quad("blue", x=1.5, z=20, material=Material.unlit(alpha="multiply")))
    assert picture(either)[120, [20, 160, 300]].tolist() == [[0, 0, 0], [255, 255, 255], [0, 0, 255]]


def test_a_shader_with_its_own_shade_and_get_light_is_left_alone(either):
    own = Shader("""
        struct LightSample { float amount; };
        LightSample get_light(int index, vec3 position) { return LightSample(0.5); }
        int light_count(vec3 position) { return 1; }
        vec3 world_position(vec2 uv, float depth) { return vec3(1.0); }
        vec3 shade(Surface s, LightSample light) { return vec3(light.amount); }
        void surface(inout Surface s) { s.color.rgb = shade(s, get_light(0, s.position)) *
            world_position(s.uv, 0.0); }
    """)
    flat_camera(either.world)
    sun(either.world, intensity=0.5)
    either.world.spawn(*quad(material=Material.phong(specular=0, shader=own)))
    assert near(centre(picture(either)), encode(0.5 * 0.55))


def test_mistakes_are_named():
    with pytest.raises(ArgumentError, match="nothing unlit calls"):
        Material.unlit(shader=SHADE)
    with pytest.raises(ShaderError, match=r":1: there is no <light>.*'lights'"):
        Shader("#include <light>\nvoid main() {}")


def test_a_weapon_is_in_its_owners_shadow_and_draws_no_map_of_its_own(either):
    world = either.world
    world.spawn(Transform((0, 1.7, 0)), Camera(layers={0}))
    world.spawn(Transform((0, 1.7, 0)), weapon := Camera(order=1, clear="depth", layers={1}))
    sun(world, (0, -1, -1), shadows=True)
    world.spawn(Transform(), MeshRenderer(Mesh.plane(100)))
    world.spawn(Transform((0, 3, 2), scale=(4, 6, 1)), MeshRenderer(Mesh.cube()))
    world.spawn(*quad(y=1.7, z=-0.5, size=0.2, layer=1, material=Material.phong(specular=0)))
    assert near(centre(picture(either)), encode(0.05 + 0.5**0.5))

    weapon.shadow_layers = {0}
    for _, (transform, _) in world.query(Transform, Light):
        transform.rotate((0, 1, 0), 1)

    assert near(centre(picture(either)), encode(0.05))
    assert ["shadows:" in str(each) for each in either.frame.buffers] == [True, False]


@pytest.mark.parametrize(
    "material",
    [Material.phong(specular=0), Material.pbr(roughness=1), Material.phong(specular=0, shader=SHADE)],
)
def test_ambient_occlusion_dims_the_surrounding_light_alone(either, material):
    world = either.world
    world.spawn(Transform((0, 2, 4)).look_at((0, 0, 0)), camera := Camera())
    light = world.get(sun(world, (0, -1, -1), intensity=0), Light)
    floor = world.spawn(Transform(), MeshRenderer(Mesh.plane(20)), material)
    world.spawn(Transform((0, 0.5, 0)), MeshRenderer(Mesh.cube()), material)

    def taken(ambient, sunlight=0, emissive="black"):
        world.resources[Environment].ambient, light.intensity = ambient, sunlight
        world.add(floor, material.replace(emissive=emissive))
        camera.effects = []
        plain, camera.effects = decode(picture(either) / 255), [AmbientOcclusion()]
        return (plain - decode(picture(either) / 255)).max()

    assert taken(0, sunlight=1, emissive="#444") < 0.01 and taken(0.2, sunlight=3) < 0.15
    assert taken(0.3) > 0.08 and taken(0.3, sunlight=0.5) == pytest.approx(taken(0.3), abs=0.02)


def test_a_forgotten_include_is_named(gl):
    flat_camera(gl.world)
    forgetful = Shader("void surface(inout Surface s) { s.emission = get_light(0, s.position).color; }")
    gl.world.spawn(*quad(material=Material.unlit(shader=forgetful)))
    with pytest.raises(ShaderError, match="`get_light` needs the line `#include <lights>`"):
        gl.step()
