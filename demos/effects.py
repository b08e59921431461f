"""Camera effects on an HDR picture, one of them the demo's own. The number keys switch each."""

from vitrail import (
    FXAA,
    AmbientOcclusion,
    App,
    Bloom,
    Camera,
    ColorGrade,
    CustomEffect,
    Environment,
    Exposure,
    Fog,
    ForwardPipeline,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Quat,
    Reflections,
    Shader,
    Text,
    ToneMap,
    Transform,
    Vignette,
    World,
)

FRINGES = Shader("""
    uniform float spread;

    vec4 effect(vec2 uv) {
        vec2 shift = (uv - 0.5) * length(uv - 0.5) * spread;
        return vec4(texture(source, uv + shift).r, texture(source, uv).g, texture(source, uv - shift).b, 1.0);
    }
""")


def build_hall(world: World) -> None:
    world.resources[Environment].ambient = 0.12
    world.spawn(Transform().look_at((1, -2, -1)), Light.directional("#9fb4ff", 0.2))
    polished = Material.blinn_phong(specular=0.8, shininess=300)
    world.spawn(Transform(), MeshRenderer(Mesh.plane(200), color="#3a3f52"), polished)
    matte = Material.blinn_phong(specular=0)
    for number, color in enumerate(("#ff3d81", "#2ee6ff", "#ffb02e", "#8f6bff", "#2eff9b")):
        z = -6.0 * number
        hoop = Transform(position=(0, 2.3, z), rotation=Quat.euler(90))
        neon = Material.unlit("black", emissive=color, emissive_strength=6)
        world.spawn(hoop, MeshRenderer(Mesh.torus(2.1, 0.06, segments=64)), neon, Light.point(color, 7, 9))
        for x in (-4.2, 4.2):
            world.spawn(Transform((x, 4, z), scale=(1, 8, 1)), MeshRenderer(Mesh.cube(), "#c9ccd9"), matte)
            world.spawn(Transform((x, 0.3, z), scale=(1.7, 0.6, 1.7)), MeshRenderer(Mesh.cube()), matte)
            world.spawn(Transform((x * 0.68, 0.5, z + 0.9)), MeshRenderer(Mesh.sphere()), matte)


def build(app: App) -> None:
    app.pipeline = ForwardPipeline(msaa=1)  # so that FXAA has something to do
    world = app.world
    build_hall(world)
    camera, menu = Camera(fov=50, background="#151a33"), Text(offset=(8, 8), size=15, background="#0008")
    world.spawn(Transform(position=(1.3, 1.7, 8.5)).look_at((0, 1.4, -4)), camera)
    world.spawn(menu)
    effects = {
        "1": AmbientOcclusion(),
        "2": Reflections(),
        "3": Fog("#151a33", density=0.06, start=6),
        "4": Exposure(0.3),
        "5": Bloom(),
        "6": ToneMap("aces"),
        "7": ColorGrade(saturation=1.15),
        "8": Vignette(),
        "9": CustomEffect(FRINGES, {"spread": 0.006}),
        "0": FXAA(),
    }
    switched_on = set(effects)

    @app.add_system
    def switch(world: World, dt: float) -> None:
        switched_on.symmetric_difference_update(filter(world.input.just_pressed, effects))
        camera.effects = [effect for key, effect in effects.items() if key in switched_on]
        lines = (
            f"{key}  {type(each).__name__}{'' if key in switched_on else ' (off)'}"
            for key, each in effects.items()
        )
        menu.text = "\n".join(lines)


if __name__ == "__main__":
    app = App(title="Effects")
    build(app)
    app.run()
