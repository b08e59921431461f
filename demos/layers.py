"""One runner with layered animation. The arrows steer, Shift runs, and Space waves without breaking step."""

from vitrail import (
    Animator,
    App,
    Camera,
    ClipEvent,
    ClipFinished,
    Environment,
    Light,
    LookAt,
    Material,
    Mesh,
    MeshRenderer,
    Particles,
    Quat,
    Text,
    Transform,
    Vec3,
    World,
    burst,
    flash,
)
from vitrail.demos.crowd import body, both, dance, spawn_dancer


def gait(swing: float, knee: float, elbow: float) -> dict[str, tuple[Vec3, Vec3]]:
    legs = both("leg", Vec3(-swing), Vec3(swing * 0.7), True) | both("knee", Vec3(knee / 4), Vec3(knee), True)
    return (
        legs
        | both("arm", Vec3(swing, 0, 8), Vec3(-swing, 0, 8), True)
        | both("elbow", Vec3(-elbow), Vec3(-elbow))
    )


CLIPS = (
    dance("stand", 2.0, 0.01, gait(0, 0, 10)),
    dance("walk", 1.0, 0.03, gait(25, 30, 20)).replace(marks={"step": [0, 0.5]}),
    dance("run", 0.6, 0.1, gait(55, 90, 80)).replace(marks={"step": [0, 0.3]}),
    dance(
        "wave", 0.7, 0, {"right arm": (Vec3(z=-120), Vec3(z=-170)), "right elbow": (Vec3(z=10), Vec3(z=-50))}
    ),
)
SPEEDS = {"stand": 0.0, "walk": 1.4, "run": 4.5}
DUST = Particles(
    lifetime=0.5, speed=(0.2, 0.8), spread=80, colors=["#fff8", "#fff0"], sizes=[0.1, 0.3], alpha="blend"
)


def build(app: App) -> None:
    world, keys = app.world, app.world.input
    world.resources.add(Environment(sky_light=True, sky_intensity=0.6))
    world.spawn(eye := Transform((1.5, 1.9, 4)).look_at((0, 0.9, 0)), Camera(45, clear="skybox"))
    world.spawn(Transform().look_at((1, -1.6, -1.2)), Light.directional("#fff2dd", 0.8, shadows=True))
    world.spawn(Transform(), MeshRenderer(Mesh.plane(400), color="#9db67c"), Material.pbr(roughness=1))
    orb = world.spawn(
        Transform((-1.6, 2, 1), scale=0.24), MeshRenderer(Mesh.sphere()), Material.unlit("gold")
    )
    world.spawn(Text("Arrows: walk. Shift: run. Space: wave. H: get hit", offset=(8, 8), background="#0007"))

    hero = spawn_dancer(world, body(), place := Transform(), "#4aa3f0")
    world.add(hero, animator := Animator(CLIPS))
    head = world.spawn(
        Transform((0, 0.55, 0)),
        LookAt(entity=orb, axis=(0, 0, 1), max_angle=70),
        parent=world.find("chest", hero),
    )
    visor = Transform((0, 0, 0.13), scale=(0.26, 0.08, 0.16)), MeshRenderer(Mesh.cube(), color="#222")
    world.spawn(*visor, parent=head)
    arm = animator.layer("arm", mask="right arm")

    @app.add_system
    def run(world: World, dt: float) -> None:
        way = Vec3(keys.held("right") - keys.held("left"), 0, keys.held("down") - keys.held("up"))
        wanted = SPEEDS["run" if keys.held("left_shift") else "walk"] * (way.length > 0)
        animator.blend(SPEEDS, at=(speed := animator.at_x + (wanted - animator.at_x) * min(6 * dt, 1)))
        if way.length:
            place.rotation = place.rotation.slerp(Quat.looking(-way), min(10 * dt, 1))
        place.position -= (step := place.forward * speed * dt)
        eye.position -= step
        if keys.just_pressed("space"):
            arm.play("wave", fade=0.15, loop=False)
        if keys.just_pressed("h"):
            flash(world, hero, "red")
        for _ in world.events.read(ClipFinished):
            arm.stop(fade=0.2)
        for _ in world.events.read(ClipEvent) if speed > 0.5 else ():
            burst(world, DUST, place.position, count=round(3 * speed))


if __name__ == "__main__":
    app = App(title="Layers")
    build(app)
    app.run()
