"""Python lets a string hold half of a surrogate pair, as the name of a file that is not UTF-8 does.

Whatever enters is cleaned of those, and one in a game's own string crashes nothing.
"""

import os
import sys
from dataclasses import dataclass

import pytest
from PIL import Image
from scenes import flat_camera, quad

from vitrail import (
    UI,
    App,
    AssetError,
    Column,
    Label,
    Material,
    Name,
    Replicated,
    Shader,
    Text,
    TextField,
    Texture,
    VitrailWarning,
    click,
    link,
    load_model,
    load_scene,
    read_save_info,
    replay,
    save_scene,
    tap,
)

ODD = "caf\udce9"
any_bytes = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux allows any bytes in a name.")


@dataclass
class Note:
    text: str = ODD


@dataclass
class Notes:
    by_name: dict[str, str]


def test_what_is_typed_or_pasted_is_clean(app):
    app.world.spawn(UI(field := TextField()))
    click(app, field)

    app.input.type_text(ODD)
    app.world.window.clipboard = ODD
    app.input.press("left_ctrl")
    tap(app, "v")

    assert (field.text, app.world.window.clipboard) == ("cafcaf?", "caf?")


def test_it_is_drawn_and_edited(app, tmp_path):
    flat_camera(app.world)
    shader = Shader(f"void surface(inout Surface s) {{}} // {ODD}", name=ODD)
    app.world.spawn(*quad(material=Material.unlit(texture=Texture([[1]], name=ODD), shader=shader)))
    app.world.spawn(Name(ODD), Text(ODD), UI(Column(Label(ODD), field := TextField(ODD))))
    app.world.window.title = ODD
    click(app, field)

    tap(app, "backspace")
    app.capture_frame(tmp_path / "frame.html")

    assert field.text == "caf"


def test_it_is_saved_as_it_is(world, tmp_path):
    world.spawn(Note(), Name(ODD))

    save_scene(world, tmp_path / "save.json", name=ODD)
    load_scene(world, tmp_path / "save.json", replace=True)

    assert world.get(world.find(ODD), Note).text == ODD
    assert read_save_info(tmp_path / "save.json").name == "caf?"


def test_it_is_recorded(tmp_path, monkeypatch):
    def build(app):
        app.world.window.clipboard = app.world.window.title = ODD
        app.add_system(lambda world, dt: world.spawn(Note(world.window.clipboard), Name(ODD), Text(ODD)))

    monkeypatch.setenv("VITRAIL_RECORD", str(tmp_path / "game.jsonl"))
    with App(backend="none") as app:
        build(app)
        app.step(2)
    monkeypatch.delenv("VITRAIL_RECORD")

    with replay(tmp_path / "game.jsonl", build) as again:
        assert len(again.world) == 2


def test_it_is_sent(app):
    with App(backend="none") as client:
        line, heard = link(app, client, [Note, Notes, Name, Material], messages=[Note]), []
        app.add_system(lambda world, dt: heard.extend(world.events.read(Note)))
        material = Material.unlit(texture=Texture([[1]], name=ODD))
        entity = app.world.spawn(Replicated(), Note(), Notes({ODD: ODD}), Name(ODD), material)

        line.client.send(Note())
        mirror = line.step_until(lambda: line.mirror(entity))

        assert client.world.get(mirror, Note).text == client.world.get(mirror, Name).value == "caf?"
        assert client.world.get(mirror, Notes).by_name == {"caf?": "caf?"}
        line.server.kick(line.client.player, ODD)
        assert line.step_until(lambda: line.client.reason) == "caf"


@any_bytes
def test_a_file_with_such_a_name_is_loaded_saved_and_sent(app, tmp_path):
    Image.new("RGB", (2, 1)).save(path := tmp_path / os.fsdecode(b"caf\xe9.png"))
    with App(backend="none") as client:
        line = link(app, client, [Material])
        entity = app.world.spawn(Replicated(), Material.unlit(texture=(texture := Texture.load(path))))

        save_scene(app.world, tmp_path / "save.json")
        load_scene(app.world, tmp_path / "save.json", replace=True)
        mirror = line.step_until(lambda: line.mirror(entity))

        assert (
            app.world.get(entity, Material).texture is client.world.get(mirror, Material).texture is texture
        )


def test_errors_and_warnings_can_be_printed(tmp_path):
    (tmp_path / "a.obj").write_bytes(b"mtllib caf\xe9.mtl\nv 0 0 0")

    with pytest.raises(AssetError, match=r"Looked for: .*caf\?\.png"):
        Texture.load(f"{ODD}.png")
    with pytest.warns(VitrailWarning, match=r"Looked for .*caf\?\.mtl"):
        load_model(tmp_path / "a.obj")


def test_materials_whose_names_differ_only_in_such_bytes_stay_apart(world, tmp_path):
    (tmp_path / "a.mtl").write_bytes(b"newmtl \xc0\nKd 1 0 0\nnewmtl \xc1\nKd 0 0 1")
    faces = b"usemtl \xc0\nf 1 2 3\nusemtl \xc1\nf 3 2 1"
    (tmp_path / "a.obj").write_bytes(b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces)

    load_model(tmp_path / "a.obj").spawn(world)

    assert len({material.color for _, (material,) in world.query(Material)}) == 2
