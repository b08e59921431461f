"""A world with every built-in component, and a game's own, for saving."""

import enum
from dataclasses import dataclass, field

import numpy as np

import vitrail as v

STRIPES = "void surface(inout Surface s) { s.color.rgb *= step(0.5, fract(s.uv.x * 4.0)); }"


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


@dataclass
class Hunter:
    prey: v.Entity | None = None
    mood: Mood = Mood.CALM
    route: list[v.Vec3] = field(default_factory=list)
    bag: dict[str, int] = field(default_factory=dict)


class Drift(v.Columnar):
    speed: v.Vec3
    home: v.Entity


class Tag:
    pass


@dataclass
class Score:
    points: int = 0


def fill(world):
    fill_as_first_stored(world)
    layers = {"clearcoat": 1, "sheen_color": "pink", "iridescence": 0.5, "anisotropy": 0.5, "ior": 1.7}
    gem = v.Material.pbr(transmission=1, thickness=1, attenuation_distance=2, dispersion=1, **layers)
    world.spawn(
        v.Transform((2, 0, 3)), v.MeshRenderer(v.Mesh.cone()), gem, v.LightVolume((8, 4, 8), spacing=2)
    )
    paints = [v.Texture([[each]]) for each in ((90, 160, 60), (150, 140, 130))]
    hill = v.Terrain([[0, 0, 0], [0, 1, 0], [0, 0, 0]], 4, textures=paints, blend=[[(1, 0), (0, 1)]])
    world.spawn(v.Transform((-5, -1, -5)), hill)
    world.spawn(
        v.Transform((4, 4, -2)), v.TileLayer(v.Atlas(paints[0]), [[0, -1, 0]], one_way=True), v.Parallax(0.9)
    )
    world.spawn(
        v.Transform(),
        v.MapObject("door", "polyline", points=[(0, 0), (1, 2)], properties={"key": 3}),
        v.Agent(),
        v.Lifetime(600),
        v.Visibility(),
        v.Properties({"key": 3}),
        v.Replicated(owner=2),
    )
    hand = world.spawn(
        v.Transform((1, 0, 0)), parent=world.spawn(v.Transform((1, 0, 0)), parent=world.spawn(v.Transform()))
    )
    world.add(hand, v.Reach(target=(1, 1, 0)), v.LookAt(entity=world.find("door")))
    v.flash(world, world.find("flag"), "red", seconds=9)


def fill_as_first_stored(world):
    """What tests/stored/scene-v1.json was saved from."""

    def thing(name, position, *components, parent=None):
        return world.spawn(v.Name(name), v.Transform(position), *components, parent=parent)

    world.resources[v.Environment].ambient = 0.3
    world.resources[v.Theme].accent = "orange"
    world.resources.add(Score(7))
    checker = v.Texture(np.indices((4, 4)).sum(axis=0) % 2 * 200 + 55, name="checker")
    floor = thing("floor", (0, -1, 0), v.MeshRenderer(v.Mesh.plane(12)), v.Collider.box((12, 0.01, 12)))
    world.add(floor, v.Material.blinn_phong(texture=checker, sampler=v.Sampler(filter="nearest")))
    sun = v.Light.directional(color="#fed", shadows=True)
    world.spawn(v.Transform().look_at((-1, -2, -1)), sun)
    thing("lamp", (2, 1, 2), v.Light.point(range=5, color="red"))

    gold = v.Material.pbr(metallic=1, roughness=0.4)
    ball = thing("café ball", (-3, 1, 0), v.MeshRenderer(v.Mesh.sphere(), "gold"), gold, v.Collider.sphere())
    world.add(ball, v.RigidBody(mass=2), Tag(), v.LevelsOfDetail({50: v.Mesh.sphere(segments=8), 90: None}))
    world.get(ball, v.RigidBody).velocity = (1, 0, 0)
    door = thing("door", (3, 1, 0), v.MeshRenderer(v.Mesh.cube(), "teal"), gold, v.Collider.box())
    world.add(door, v.RigidBody(), v.Joint.hinge(anchor=(0.5, 0, 0), limits=(-80, 80), motor=30))
    walker = thing("walker", (0, 0.01, -3), v.Character(), v.Collider.capsule(), v.Listener())
    world.add(walker, Hunter(ball, Mood.ANGRY, [v.Vec3(1, 2, 3)], {"ключ": 2}), Drift((0, 1, 0), door))
    glass = v.Material.unlit("#0af8", alpha="blend", two_pass=True)
    thing("hat", (0, 1.5, 0), v.MeshRenderer(v.Mesh.torus()), glass, parent=walker)

    corners, full = [(-1, 0, 0), (1, 0, 0), (0, 2, 0)], {"full": [(0, 0, 0), (1, 0, 0), (0, 0, 0)]}
    sail = v.Mesh(corners, joints=[[0]] * 3, weights=[[1]] * 3, morphs=full)
    sway = v.Clip("sway", [v.Track("mast", "rotation", [0, 1], [v.Quat(), v.Quat.euler(z=40)])])
    mast = thing("mast", (-1, 0, 0), v.Animator([sway]).play("sway"))
    thing("sail", (0, 0, 0), v.MeshRenderer(sail), v.Skin([mast], [np.eye(4)]), v.Morph(sail, {"full": 0.5}))
    striped = v.Material.unlit(shader=v.Shader(STRIPES))
    thing("flag", (1.5, 2, 0), v.MeshRenderer(v.Mesh.quad(), "lime"), striped)
    thing("coin", (1, 0, 2), v.Sprite(v.Atlas(checker, grid=(2, 1)), billboard=True), v.Flipbook(count=2))
    thing("sign", (-2, 2.5, 0), v.WorldLabel("Привет"), v.Emitter(v.Particles(speed=2), rate=0.5))

    camera = v.Camera(clear="skybox", effects=[v.Fog(density=0.01), v.ToneMap()])
    marks = v.CommandBuffer("marks")
    marks.draw_mesh(v.Mesh.cone(), v.Material.unlit(), v.Transform((-3, -0.5, 2)), color="purple")
    camera.add_command_buffer("after_opaque", marks)
    world.spawn(v.Transform((0, 2, 7)).look_at((0, 0.5, 0)), camera)
    monitor = v.RenderTexture((32, 24))
    thing("spy", (0, 3, 3), v.Camera(target=monitor, background="navy"), v.FollowController(door))
    for controller in (v.OrbitController(), v.FlyController(), v.FirstPersonController()):
        world.spawn(v.Transform(), controller)
    world.spawn(v.Text("Level 1", anchor="bottom_right"))
    controls = v.Button("Go"), v.Checkbox("On", True), v.Slider(0.3), v.TextField("name"), v.Bar(0.5)
    panel = v.Panel(v.Row(v.Label("Map"), v.Picture(monitor)), v.Column(*controls, gap=0), width=130)
    world.spawn(v.UI(panel, anchor="top_left"))
