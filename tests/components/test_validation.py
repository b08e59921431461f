import pytest

from vitrail import (
    App,
    Bloom,
    Camera,
    DeferredPipeline,
    ForwardPipeline,
    Light,
    Material,
    Mesh,
    MeshRenderer,
    Sampler,
    Text,
    ToneMap,
    Transform,
    VitrailError,
)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Transform(postion=(0, 0, 0)), "Did you mean 'position'"),
        (lambda: Transform(rotation=(0, 90, 0)), r"Quat\.euler"),
        (lambda: Transform(scale=float("nan")), "finite"),
        (lambda: Transform().rotate((0, 0, 0), 5), "points nowhere"),
        (lambda: MeshRenderer(), "needs its mesh"),
        (lambda: MeshRenderer("cube"), "a Mesh"),
        (lambda: MeshRenderer(Mesh.cube(), layer=32), "from 0 to 31"),
        (lambda: Camera(near=5, far=5), "less than its far"),
        (lambda: Camera(viewport=(0, 0, 0, 1)), "above 0"),
        (lambda: Camera(clear="sky"), "Valid: skybox, color, depth, nothing"),
        (lambda: Camera(layers=1), "a set of layers"),
        (lambda: Camera(effects=[Bloom]), "a list of effects"),
        (lambda: Camera.orthographic(backgroud="red"), "Did you mean 'background'"),
        (lambda: setattr(Camera(), "fvo", 3), "Did you mean 'fov'"),
        (lambda: Material.phong(shinyness=3), "Did you mean 'shininess'"),
        (lambda: Material.unlit(specular=1), "no keyword 'specular'"),
        (
            lambda: Material.unlit(blend=("src_alpha", "minus")),
            "Valid: zero, one, src_color, .*one_minus_src_alpha",
        ),
        (lambda: setattr(Material.unlit(), "color", "red"), "replace"),
        (lambda: Light.point(angle=3), "no keyword 'angle'"),
        (lambda: Light.spot(range=0), r"Light\.range"),
        (lambda: Light.many(kind=["point", "directional!"]), "Valid: directional, point, spot"),
        (lambda: Sampler(wrap="tile"), "Valid: repeat, clamp, mirror"),
        (lambda: Text(anchor="centre"), "Did you mean 'center'"),
        (lambda: ToneMap("filmic"), "Valid: aces, agx, neutral"),
        (lambda: ForwardPipeline(mssa=4), "Did you mean 'msaa'"),
        (lambda: ForwardPipeline(msaa=3), "Valid: 1, 2, 4"),
        (lambda: setattr(DeferredPipeline(), "msaa", 4), "FXAA"),
        (lambda: App(backend="headless"), "Valid: window, offscreen, none"),
        (lambda: App(size=(0, 5), backend="none"), "size width"),
    ],
)
def test_a_mistake_raises_at_its_own_line(action, message):
    with pytest.raises(VitrailError, match=message):
        action()


def test_a_refused_change_leaves_the_old_value():
    camera = Camera(near=1, far=10)

    with pytest.raises(VitrailError):
        camera.near = 20

    assert camera.near == 1


def test_materials_are_values():
    glass = Material.phong("red", alpha="blend")

    assert len({glass, Material.phong("#f00", alpha="blend", queue=3000), glass.replace(cutoff=0.5)}) == 1
    assert glass.replace(alpha="opaque") == Material.phong("red") != glass


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (None, True, 2000)),
        ({"alpha": "clip"}, (None, True, 2450)),
        ({"alpha": "blend"}, (("src_alpha", "one_minus_src_alpha"), False, 3000)),
        (
            {"alpha": "blend", "blend": ("one", "one"), "depth_write": True, "queue": 5},
            (("one", "one"), True, 5),
        ),
    ],
)
def test_alpha_sets_blending_depth_writes_and_queue_unless_overridden(options, expected):
    material = Material.unlit(**options)

    assert (material.blend, material.depth_write, material.queue) == expected
