"""Scenes in which features meet. A recipe names one choice for each feature."""

import itertools
from types import SimpleNamespace

import numpy as np

import vitrail as v

SIZE = 160, 120
FEATURES = {
    "transparency": ("sorted", "weighted", "peeled"),
    "pipeline": ("forward", "msaa", "deferred"),
    "shadows": (None, "directional", "spot"),
    **dict.fromkeys(
        ("stacked", "viewport", "monitor", "effects", "skinned", "mirrored", "levels", "ui"), (False, True)
    ),
    **dict.fromkeys(("glass", "coats", "terrain", "aiming", "sprites"), (False, True)),
}


def pairs(recipe):
    return set(itertools.combinations(recipe.items(), 2))


def recipes(seed=0):
    """Enough that any two choices meet in one."""
    random, chosen = np.random.default_rng(seed), []
    pool = [{name: each[random.integers(len(each))] for name, each in FEATURES.items()} for _ in range(1000)]
    unmet = set().union(*map(pairs, pool))
    while unmet:
        chosen.append(max(pool, key=lambda recipe: len(pairs(recipe) & unmet)))
        unmet -= pairs(chosen[-1])
    return chosen


def pipeline(name, transparency):
    options = {"transparency": transparency, "shadow_resolution": 256}
    if name == "deferred":
        return v.DeferredPipeline(**options)
    return v.ForwardPipeline(msaa=4 if name == "msaa" else 1, **options)


def start(recipe, backend="offscreen"):
    """An empty App in which no game time passes."""
    app = v.App(SIZE, backend=backend, pipeline=pipeline(recipe["pipeline"], recipe["transparency"]))
    app.time.paused = True
    return app


def build(app, recipe, share=lambda mesh: mesh):
    world, has = app.world, SimpleNamespace(**recipe)

    def thing(position, mesh, color, material, *more, scale=1, layer=0, parent=None):
        flip = -1 if has.mirrored and world.random.random() < 0.5 else 1
        place = v.Transform(
            position, v.Quat.euler(*world.random.uniform(-20, 20, 3)), np.multiply(scale, (flip, 1, 1))
        )
        return world.spawn(place, v.MeshRenderer(share(mesh), color, layer), material, *more, parent=parent)

    world.resources[v.Environment].ambient = 0.2
    world.spawn(v.Transform((0, -1, 0)), v.MeshRenderer(v.Mesh.plane(30), "grey"))
    world.spawn(
        v.Transform().look_at((-2, -2, -1)), v.Light.directional(shadows=has.shadows == "directional")
    )
    lamp = v.Light.spot(range=20, angle=90, intensity=20, shadows=has.shadows == "spot")
    world.spawn(v.Name("lamp"), v.Transform((-3, 5, 3)).look_at((0, 0, 0)), lamp)

    levels = [v.LevelsOfDetail({8: v.Mesh.cone(), 13: None})] * has.levels
    for number, (x, z) in enumerate(world.random.uniform((-9, -7), (9, 0), (24, 2))):
        color, name = world.random.random(3), v.Name(f"box {number}")
        thing((x, 0, z), v.Mesh.cube(), color, v.Material.phong(), name, *levels)
    holes = v.Texture(np.dstack([np.ones((4, 4)), np.indices((4, 4)).sum(axis=0) % 2]))
    cut = v.Material.phong(texture=holes, sampler=v.Sampler(filter="nearest"), alpha="clip", cull="off")
    fence = thing((-2, 0.5, 1), v.Mesh.quad(), "tan", cut, v.Name("fence"), scale=1.5)
    for number, color in enumerate(("#f008", "#0f08", "#00f8")):
        glass = v.Material.phong(alpha="blend", cull="off")
        place, name = (0.4 * number, 0.2, 0.4 + 0.3 * number), v.Name(f"pane {number}")
        thing(place, v.Mesh.quad(), color, glass, name, parent=fence if number else None)
    if has.skinned:
        corners, full = [(-1, 0, 0), (1, 0, 0), (0, 2, 0)], {"full": [(0, 0, 0), (1, 0, 0), (0, 0, 0)]}
        sail = v.Mesh(corners, joints=[[0], [0], [1]], weights=[[1]] * 3, morphs=full)
        for x in (1.5, 3):
            hull = world.spawn(v.Transform((x, 0, 2 - x), scale=(-0.6 if has.mirrored else 0.6, 1, 1)))
            mast = world.spawn(v.Name(f"mast {x}"), v.Transform(rotation=v.Quat.euler(z=20)), parent=hull)
            bones = v.Skin([hull, mast], [np.eye(4)] * 2), v.Morph(sail, {"full": 0.5})
            thing((40, 0, 0), sail, "white", v.Material.phong(), *bones)

    if has.glass:
        sheet = v.Material.pbr(transmission=1, roughness=0, cull="off")
        thing((-0.6, 0.9, 2.6), v.Mesh.quad(), "#ffe060", sheet, v.Name("sheet"))
        thing((0.8, 0.9, 2.9), v.Mesh.sphere(), "#c0e0ff", sheet.replace(thickness=1, cull="back"), scale=0.7)
    if has.coats:
        for x, options in ((-3, {"clearcoat": 1}), (-3.6, {"sheen_color": "red", "iridescence": 1})):
            thing((x, 1.6, 0), v.Mesh.sphere(), "teal", v.Material.pbr(**options))
    if has.terrain:
        textures = [v.Texture([[each]]) for each in ((70, 120, 40), (160, 110, 80))]
        hills = v.Terrain(
            world.random.random((9, 9)), 6, textures=textures, blend=world.random.random((4, 4, 2))
        )
        world.spawn(v.Name("hills"), v.Transform((3, -1.3, 0)), hills)
    if has.aiming:
        neck = world.spawn(v.Transform((2.5, 2, 0)))
        thing((0, 0, 0), v.Mesh.cone(), "gold", v.Material.phong(), v.LookAt(entity=fence), parent=neck)
    if has.sprites:
        atlas = v.Atlas(v.Texture(world.random.random((4, 8, 3))), (2, 1), filter="nearest")
        for x in range(3):
            world.spawn(
                v.Transform((x - 4.5, 2.5, -1)), v.Sprite(atlas, frame=x % 2, flip_y=x == 2, y_sort=True)
            )
    if recipe.get("bounce"):
        world.resources[v.Environment].bounce_light = True
        world.spawn(v.Transform((0, 3, 0), scale=(8, 0.3, 6)), v.MeshRenderer(v.Mesh.cube(), "tomato"))
        world.spawn(v.Transform((0, 1, 0)), v.LightVolume((9, 5, 7), spacing=2))

    area = (0.1, 0.15, 0.8, 0.7) if has.viewport else (0, 0, 1, 1)
    effects = [v.Fog(density=0.03), v.Bloom(), v.ToneMap()] * has.effects
    camera = v.Camera(clear="skybox", viewport=area, layers={0, 2}, effects=effects)
    eye = world.spawn(v.Name("eye"), v.Transform((0, 2, 5.5)).look_at((0, 0, 0)), camera)
    if has.stacked:
        over = v.Camera(
            order=1, clear="depth", viewport=area, layers={1}, effects=[v.Vignette()] * has.effects
        )
        world.spawn(v.Transform(), over, parent=eye)
        thing((3, -3, -9), v.Mesh.torus(), "orange", v.Material.phong(), scale=3, layer=1, parent=eye)
        thing((2, -2, -6), v.Mesh.quad(), "#0ff8", v.Material.unlit(alpha="blend"), layer=1, parent=eye)
    if has.monitor:
        screen = v.RenderTexture((48, 32))
        world.spawn(v.Transform((4, 3, 3)).look_at((0, 0, 0)), v.Camera(target=screen, layers={0}))
        thing((0, 2, 0), v.Mesh.quad(), "white", v.Material.unlit(texture=screen), scale=1.5, layer=2)
    if has.ui:
        world.spawn(v.Name("hud"), v.UI(v.Panel(v.Bar(0.5, width=30)), anchor="top_left"))
        rows = v.Scroll(v.Grid(*map(v.Button, "אבגabc"), columns=2), height=40)
        world.spawn(v.UI(rows, follow=fence, anchor="top"))
        world.spawn(v.Text("9", anchor="bottom_right"))


def changes(app, recipe):
    """Makes one change at a time, each of which some cache must notice."""
    world = app.world

    def part(name, kind=v.Transform):
        return world.get(world.find(name), kind)

    yield part("fence").rotate((0, 1, 0), 25)
    yield setattr(part("pane 0", v.MeshRenderer), "color", "#ff08")
    yield world.despawn_many([world.find(f"box {number}") for number in range(6)])
    yield world.add(world.find("box 7"), v.Material.unlit())
    yield setattr(part("lamp"), "x", 2)
    yield setattr(part("eye"), "x", 1)
    yield setattr(part("box 8"), "position", (1, 1.5, 1))
    yield world.set_parent(world.find("pane 1"), None)
    if recipe["skinned"]:
        yield part("mast 1.5").rotate((0, 0, 1), -50)
    if recipe["glass"]:
        yield setattr(part("sheet", v.MeshRenderer), "color", "#60ffe0")
    if recipe["terrain"]:
        yield part("hills", v.Terrain).edit(2, 1, radius=2, by=1)
    if recipe["ui"]:
        yield setattr(part("hud", v.UI).root.children[0], "value", 1)


def shot(app):
    app.step()
    if app.world.resources[v.Environment].bounce_light:
        v.settle_light(app)
        app.step()
    return app.screenshot()[..., :3].astype(int)


def render(recipe, backend="offscreen", **options):
    with start(recipe, backend) as app:
        build(app, recipe, **options)
        return shot(app)
