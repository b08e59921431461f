"""A gate between a garden and a desert, which you can walk through. W A S D to walk and turn."""

from dataclasses import dataclass

from vitrail import (
    App,
    Camera,
    Environment,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    RenderTexture,
    Screen,
    Shader,
    Text,
    Transform,
    Vec3,
    World,
)

SCENERY, OPENING = 0, 1  # layers
APART = 500.0  # the desert lies this far along X, and each place has the gate at its origin
WIDTH, HEIGHT, DEPTH = 2.0, 3.0, 0.5
# The far camera sees just what the eye would see there, so a pixel of the opening shows that same pixel.
WINDOW = Shader(
    "uniform sampler2D beyond; void surface(inout Surface s) { s.color = texture(beyond, s.screen_uv); }"
)


@dataclass
class Gate:
    eye: Transform
    far_eye: Transform
    far_camera: Camera
    opening: int


def walk(world: World, dt: float) -> None:
    eye, keys = world.resources[Gate].eye, world.input
    before = eye.z
    eye.rotate((0, 1, 0), (keys.held("physical_a") - keys.held("physical_d")) * 100 * dt)
    eye.position += eye.forward * (keys.held("physical_w") - keys.held("physical_s")) * 4 * dt
    here = APART * (eye.x > APART / 2)
    if (before > 0) != (eye.z > 0) and abs(eye.x - here) < WIDTH / 2:
        eye.x += APART - 2 * here


def look_through(world: World, dt: float) -> None:
    gate = world.resources[Gate]
    here, side = APART * (gate.eye.x > APART / 2), 1 if gate.eye.z > 0 else -1
    gate.far_eye.position = gate.eye.position + Vec3(APART - 2 * here, 0, 0)
    gate.far_eye.rotation = gate.eye.rotation
    gate.far_camera.clip_plane = 0, 0, -side, 0.05  # hides what stands between that camera and its gate
    # The opening is the inside of a box behind the gate, so that the near plane cannot cut it as you step in.
    world.get(gate.opening, Transform).position = here, HEIGHT / 2, -side * DEPTH / 2
    size = world.resources[Screen].size
    if gate.far_camera.target is None or gate.far_camera.target.size != size:
        gate.far_camera.target = beyond = RenderTexture(size)
        world.add(
            gate.opening, Material.unlit(shader=WINDOW, params={"beyond": beyond}, cull="front", depth_bias=1)
        )


def build_place(world: World, x: float, ground: str, plant: list[tuple[Mesh, str, float]]) -> None:
    matt = Material.phong(specular=0)
    world.spawn(Transform((x, 0, 0)), MeshRenderer(Mesh.plane(300), ground), matt)
    post, lintel = (0.4, HEIGHT, 2 * DEPTH + 0.1), (WIDTH + 1.1, 0.4, 2 * DEPTH + 0.3)
    for across, up, size in ((-1, HEIGHT / 2, post), (1, HEIGHT / 2, post), (0, HEIGHT + 0.2, lintel)):
        place = Transform((x + across * (WIDTH / 2 + 0.2), up, 0), scale=size)
        world.spawn(place, MeshRenderer(Mesh.cube(), "#d8d2c8"), matt)
    for across, along, size in world.random.uniform((-16, -26, 0.7), (16, 16, 1.4), (70, 3)):
        if abs(across) > 3 or along < -7:
            for mesh, color, height in plant:
                world.spawn(
                    Transform((x + across, height * size, along), scale=size), MeshRenderer(mesh, color), matt
                )


def build(app: App) -> None:
    world = app.world
    world.resources[Environment].ambient = 0.3
    world.spawn(Transform().look_at((-1, -1.6, -0.8)), Light.directional("#fff3dc", 0.85, shadows=True))
    build_place(
        world, 0, "#79b857", [(Mesh.cylinder(0.15, 1), "#8a5a34", 0.5), (Mesh.cone(1, 2.6), "#2f8a55", 2.2)]
    )
    build_place(
        world,
        APART,
        "#f0c37a",
        [(Mesh.capsule(0.28, 3), "#5c9a4a", 0.9), (Mesh.cone(0.9, 0.7, 5), "#c4683c", 0.35)],
    )

    eye, far_eye = Transform((1.4, 1.6, 6.5)).rotate((0, 1, 0), 10), Transform()
    world.spawn(eye, Camera(near=0.05, far=120, clear="skybox"))
    far_camera = Camera(near=0.05, far=120, clear="skybox", layers={SCENERY})
    world.spawn(far_eye, far_camera)
    opening = world.spawn(
        Transform(scale=(WIDTH, HEIGHT, DEPTH)), MeshRenderer(Mesh.cube(), layer=OPENING, cast_shadows=False)
    )
    world.resources.add(Gate(eye, far_eye, far_camera, opening))

    keys = " ".join(world.input.label(f"physical_{key}") for key in "wasd")
    world.spawn(
        Text(f"{keys}: walk through the gate", anchor="bottom_left", offset=(12, -12), background="#0009")
    )
    app.add_system(walk)
    app.add_system(look_through, "late")


if __name__ == "__main__":
    app = App(title="Portal")
    build(app)
    app.run()
