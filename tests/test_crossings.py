"""Relations that hold whichever features meet."""

import numpy as np
import pytest
from crossings import FEATURES, build, changes, pairs, recipes, render, shot, start
from processes import ROOT, output, python
from scenes import draws

from vitrail import Mesh, load_scene, save_scene
from vitrail.systems.render.queue.draw_list import DrawLists

RECIPES = recipes()
pytestmark = pytest.mark.usefixtures("offscreen_app")


def named(recipe):
    return "-".join(name if choice is True else choice for name, choice in recipe.items() if choice)


def differing(first, second, levels=1):
    return (np.abs(first - second).max(axis=2) > levels).mean()


def instances(app):
    return sum(draw.count for draw in draws(app))


def test_every_two_choices_meet():
    sizes = [len(each) for each in FEATURES.values()]
    assert len(set().union(*map(pairs, RECIPES))) == (sum(sizes) ** 2 - sum(np.square(sizes))) // 2


@pytest.mark.parametrize(
    "recipe", [RECIPES[0], *(pytest.param(each, marks=pytest.mark.slow) for each in RECIPES[1:])], ids=named
)
def test_one_scene_gives_one_picture_however_it_is_drawn(recipe, monkeypatch, tmp_path):
    with start(recipe) as app:
        build(app, recipe)
        original, batches, seen = shot(app), len(draws(app)), instances(app)
        save_scene(app.world, tmp_path / "scene.json")
        for _ in changes(app, recipe):
            app.step()
        cached = shot(app)
    assert len(np.unique(original.reshape(-1, 3), axis=0)) > 300

    with start(recipe) as app:
        build(app, recipe)
        list(changes(app, recipe))
        assert differing(shot(app), cached) == 0 < differing(cached, original), "cached and fresh"

    with start(recipe) as app:
        load_scene(app.world, tmp_path / "scene.json")
        assert differing(shot(app), original, 0) == 0, "loaded and original"

    with start(recipe) as app:
        build(app, recipe, share=Mesh.copy)
        assert differing(shot(app), original) == 0, "one by one and batched"
        assert len(draws(app)) > batches

    if recipe["pipeline"] != "msaa":
        other = {"forward": "deferred", "deferred": "forward"}[recipe["pipeline"]]
        assert differing(render(recipe | {"pipeline": other}), original, 3) < 0.01, "forward and deferred"

    monkeypatch.setattr(
        DrawLists, "_reaching", lambda self, _: [(n, None) for n in range(len(self._scene.renderables))]
    )
    with start(recipe) as app:
        build(app, recipe)
        assert differing(shot(app), original) == 0, "unculled and culled"
        assert instances(app) > seen


@pytest.mark.slow
def test_bounced_light_is_the_same_however_the_scene_is_drawn(tmp_path):
    recipe = dict.fromkeys(FEATURES, True) | {
        "transparency": "sorted",
        "pipeline": "forward",
        "shadows": "directional",
    }
    recipe |= {"bounce": True, "monitor": False, "levels": False}
    with start(recipe) as app:
        build(app, recipe)
        original = shot(app)
        save_scene(app.world, tmp_path / "scene.json")
    assert differing(render(recipe | {"bounce": False}), original, 3) > 0.1

    with start(recipe) as app:
        load_scene(app.world, tmp_path / "scene.json")
        assert differing(shot(app), original) == 0, "loaded and original"
    assert differing(render(recipe, share=Mesh.copy), original, 3) < 0.01, "one by one and batched"
    assert differing(render(recipe | {"pipeline": "deferred"}), original, 3) < 0.01, "forward and deferred"


def test_a_window_shows_what_offscreen_does(display, tmp_path):
    code = "import crossings as c, numpy; numpy.save('all.npy', [c.render(r, 'window') for r in c.recipes()])"
    output(python("-c", code, cwd=tmp_path, PYTHONPATH=str(ROOT / "tests" / "support"), **display))

    for recipe, window in zip(RECIPES, np.load(tmp_path / "all.npy"), strict=True):
        assert differing(window, render(recipe)) == 0, named(recipe)
