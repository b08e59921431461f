"""Where a game's files are found, and for how long what was read from them is kept."""

import gc
import importlib
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from gltf import Gltf, character
from PIL import Image
from processes import python

from vitrail import App, AssetError, Material, Texture, load_model, preload, save_scene
from vitrail.framework.asset_store import current_store


def image(path, width=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (width, 1)).save(path)
    return path


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Makes and imports a module that loads whatever it is asked for."""
    monkeypatch.syspath_prepend(tmp_path)
    before = set(sys.modules)

    def made(name):
        (file := tmp_path / f"{name.replace('.', '/')}.py").parent.mkdir(exist_ok=True)
        file.write_text("import vitrail\ndef load(name): return vitrail.Texture.load(name)")
        importlib.invalidate_caches()
        return importlib.import_module(name)

    yield made
    for name in set(sys.modules) - before:
        if str(tmp_path) in str(vars(sys.modules[name]).get("__spec__")):
            del sys.modules[name]


def test_two_packages_each_find_their_own_file_and_never_the_others(package, tmp_path):
    image(tmp_path / "knights/hero.png", 2), image(tmp_path / "pirates/hero.png", 3)
    image(tmp_path / "knights/horse.png"), image(tmp_path / "shared.png", 4)
    knights, pirates = package("knights.art"), package("pirates.art")

    assert [each.load("hero.png").size[0] for each in (knights, pirates, knights)] == [2, 3, 2]
    assert knights.load("shared.png") is pirates.load("shared.png")
    with pytest.raises(AssetError, match="Looked for"):
        pirates.load("horse.png")


def test_a_users_file_is_told_by_where_it_lies_and_not_by_its_name(tmp_path):
    image(tmp_path / "hero.png", 2)
    names = {"__name__": "vitrail.plugin", "__file__": str(tmp_path / "plugin.py"), "Texture": Texture}

    assert eval("Texture.load('hero.png')", names).size == (2, 1)


def test_a_root_for_the_game_serves_any_caller_and_the_store_lists_what_was_read(app, tmp_path):
    path, store = image(tmp_path / "art/wall.png"), current_store()
    store.roots["game"] = (tmp_path,)

    wall = Texture.load("art/wall.png")

    assert [list(record.stamps) for asset, record in store.contents() if asset is wall] == [[path]]
    assert store.game_folders()[0] == tmp_path


def test_what_an_app_does_to_a_model_never_reaches_the_next(tmp_path):
    path = character().save(tmp_path / "hero.glb")
    with App(backend="none"):
        first = load_model(path)
        assert load_model(path) is first

    with App(backend="none"):
        assert load_model(path) is not first


def test_a_closed_app_keeps_no_asset_that_it_did_not_use(tmp_path):
    with App(backend="none") as app:
        alive = weakref.ref(Texture.load(image(tmp_path / "a.png")))
        assert alive() is not None

    gc.collect()
    assert alive() is None and len(app.world) == 0


def test_what_was_loaded_before_any_app_is_the_same_in_all(tmp_path):
    wall = Texture.load(path := image(tmp_path / "wall.png"))
    loading = preload(other := image(tmp_path / "floor.png"))

    for _ in range(2):
        with App(backend="none"):
            loading.wait()
            assert Texture.load(path) is wall
            floor = Texture.load(other)
    assert Texture.load(other) is floor


def test_an_asset_that_outlives_its_app_is_still_saved_as_its_file(tmp_path):
    with App(backend="none"):
        wall = Texture.load(image(tmp_path / "wall.png"))

    with App(backend="none") as app:
        app.world.spawn(Material.unlit(texture=wall))
        save_scene(app.world, tmp_path / "scene.json")

    assert '"wall.png"' in (tmp_path / "scene.json").read_text("utf-8")


def test_apps_that_are_open_together_share_until_the_last_closes(tmp_path):
    path, first = image(tmp_path / "a.png"), App(backend="none")
    texture = Texture.load(path)

    with App(backend="none"):
        first.close()
        assert Texture.load(path) is texture
    assert Texture.load(path) is not texture


def test_a_games_own_thread_loads_for_its_app(app, tmp_path):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(Texture.load, path := image(tmp_path / "a.png")).result() is Texture.load(path)


def test_apps_in_two_threads_each_have_their_own_with_all_that_they_preload(tmp_path):
    file, picture, both = Gltf(), image(tmp_path / "a.png"), threading.Barrier(2, timeout=20)
    texture = file.add("textures", source=file.add("images", uri="a.png"))
    material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
    file.show(file.square(material=material))
    path = file.save(tmp_path / "sign.glb")

    def play(_):
        with App(backend="none"):
            both.wait()
            preload(path).wait()
            read = {record.path: asset for asset, record in current_store().contents()}
            both.wait()
            assert load_model(path) is read[path]
            return read[path], read[picture]

    with ThreadPoolExecutor(2) as pool:
        ones, others = pool.map(play, range(2))

    assert not set(map(id, ones)) & set(map(id, others))


TESTS = """
import vitrail as v
seen = []
def load():
    assert v.Texture.load("a.png") not in seen
    seen.append(v.Texture.load("a.png"))
def test_first(): load()
def test_with_no_app(): load()
def test_left_open():
    v.App(backend="none")
    load()
def test_after_that(app): load()
"""


def test_a_test_never_gets_the_assets_of_an_earlier_one(tmp_path):
    image(tmp_path / "a.png")
    (tmp_path / "test_game.py").write_text(TESTS)

    assert "4 passed" in python("-m", "pytest", "-q", cwd=tmp_path).stdout
