"""What a build takes, and what it leaves out. Nothing is frozen here."""

import json
import struct
import textwrap

import pytest
from mapfiles import SHEET, layer, tmj, tmx
from processes import output, python

from vitrail import VitrailError
from vitrail.freezing.assets import choose_assets
from vitrail.freezing.building import copy_assets, gather, report, start_script
from vitrail.freezing.game_code import read_game
from vitrail.freezing.needs import left_out_modules
from vitrail.freezing.settings import read_settings

PRIVATE = "secrets.toml", "notes/plot.md", "hero.blend", ".env", "server.PEM", "tests/a.png", "dist/a.png"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        (folder / name).write_bytes(data)


@pytest.fixture
def choose(tmp_path):
    def choose(code, *names, **files):
        write(tmp_path, dict.fromkeys((*PRIVATE, *names), "") | files | {"main.py": code})
        return choose_assets(tmp_path, read_game(tmp_path / "main.py"), read_settings(tmp_path))

    return choose


@pytest.mark.parametrize(
    "code",
    [
        "load('art/a.png')",
        r"load('art\\a.png')",
        "load('./art/../art/a.png')",
        "load(Path(__file__).parent / 'art' / 'a.png')",
        "load(os.path.join(os.path.dirname(__file__), 'art', 'a.png'))",
        "PICTURES = {'hero': 'art/a.png'}",
        "load('art' + os.sep + 'a.png')",
        "load(f'art/a.{suffix}')",
        "load(importlib.resources.files('art') / 'a.png')",
        r"""Shader('// mine\n#include "art/a.png"\n')""",
        "folder = user_folder('Moon')\ndef find(folder): return folder / 'art/a.png'",
        "load('Art/A.PNG')",
        "import __main__\nload('art/a.png')",
    ],
)
def test_a_named_file_goes_and_its_neighbours_stay(choose, code):
    assets = choose(code, "art/a.png", "art/b.png")

    assert assets.shipped == ["art/a.png"] and {"art/b.png", "secrets.toml"} <= set(assets.left_out)


@pytest.mark.parametrize(
    "code",
    [
        "load(f'art/{name}.png')",
        "load('art/%s.png' % name)",
        "load('art/{}.png'.format(name))",
        "load('art/' + name)",
        "load(f'Art/{name}.png')",
        "Path('art').glob('*.png')",
        "os.listdir('art')",
        "glob.glob('art/?.png')",
        "Path('art').glob('[ab].png')",
        "gettext.translation('moon', localedir='art')",
        "ART = Path(__file__).resolve().parent / 'art'\nload(ART / name)",
        "ART = 'art/'\nload(ART + name)",
        "folder = Path(__file__).parent / 'art'\nload(folder / name)",
    ],
)
def test_a_folder_or_a_pattern_takes_its_assets_and_no_source_or_secret(choose, code):
    others = "art/a.blend", "art/.hidden.png", "art/secrets.toml", "art/host.key", "art/todo.md", "b.png"
    others += "art/prod.env", "art/steam_api_key.txt", "art/client_secret_1.json", "art/app.keystore"

    assert choose(code, "art/a.png", "art/b.png", *others).shipped == ["art/a.png", "art/b.png"]


def test_a_label_a_comment_and_a_docstring_name_no_file(choose):
    code = "'''See notes/plot.md'''\n# secrets.toml\nButton('notes')\nstate == 'notes'\nf'{a}/{b}'\nf'{n}s'"
    code += "\nTABS = ['Notes']\nKEYS = {'notes': 'n'}"

    assert choose(code, "notes/villain.txt").shipped == []


@pytest.mark.parametrize(
    "code",
    [
        "load_scene(world, user_folder('Moon') / f'{slot}.json')",
        "folder = user_folder('Moon')\nfolder.glob('*.json')",
        "self.saves = user_folder('Moon') / 'slots'\nopen(self.saves / 'plans.json')",
        "open(Path.home() / 'plans.json')",
        "open(f'{name}.json', 'w')",
        "Path(f'{name}.json').write_text(text)",
        "app.screenshot(f'{time}.png')",
    ],
)
def test_what_a_game_writes_or_keeps_in_the_players_folder_names_none_of_its_makers_files(choose, code):
    assert choose(code, "plans.json", "mock-up.png").shipped == []


def test_a_file_that_a_property_names_goes_too(choose):
    tree = json.dumps({"asset": {"version": "2.0"}, "nodes": [{"extras": {"hum": "../hum.ogg"}}]}).encode()
    tree += b" " * (-len(tree) % 4)
    boss = '<properties><property name="boss" type="file" value="../art/boss.glb"/></properties>'
    files = {
        "maps/a.tmx": tmx(boss + layer([[1]])),
        "maps/sheet.png": SHEET,
        "art/boss.glb": struct.pack("<4s3I4s", b"glTF", 2, 20 + len(tree), len(tree), b"JSON") + tree,
        "hum.ogg": "",
    }

    assert choose("load_map('maps/a.tmx')", "other.ogg", **files).shipped == sorted(files)


def test_data_brings_no_source_of_art(choose):
    files = {"a.yaml": "hero: {icon: art/a.png}\nfrom: hero.blend"}

    assert choose("open('a.yaml')", "art/a.png", **files).shipped == ["a.yaml", "art/a.png"]


def test_only_modules_that_the_game_imports_count(choose):
    files = {
        "parts/__init__.py": "from . import hero",
        "parts/hero.py": "'a.png', 'b.png'",
        "up.py": "'c.png'",
    }

    assert choose("import parts", "parts/a.png", "b.png", "c.png", **files).shipped == [
        "b.png",
        "parts/a.png",
    ]


def test_what_the_files_refer_to_goes_too(choose):
    files = {
        "data/list.json": json.dumps({"levels": ["../maps/één.tmx", "art/rock.obj"], "key": "server.PEM"}),
        "maps/één.tmx": tmx(layer([[1]])),
        "maps/sheet.png": SHEET,
        "art/rock.obj": "mtllib rock.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
        "art/rock.mtl": "newmtl a\nmap_Kd moss green.png",
        "art/moss green.png": SHEET,
    }

    assert choose("open('data/list.json')", "art/b.png", **files).shipped == sorted(files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", """{"icon": "art/king's sword.png"}"""),
        ("a.csv", "name,icon\r\nsword,art/king's sword.png\r\n"),
        ("a.yaml", "icon: art/king's sword.png"),
        ("a.yaml", "icons:\n  - art/king's sword.png\n"),
        ("a.ini", "icon = art\\king's sword.png"),
    ],
)
def test_a_name_in_data_may_have_spaces_and_apostrophes(choose, name, text):
    assets = choose(f"open('{name}')", "art/king's sword.png", "art/b.png", **{name: text})

    assert assets.shipped == [name, "art/king's sword.png"]


@pytest.mark.parametrize("name", ["a.tmj", "a.json"])
def test_a_map_takes_the_project_that_has_its_classes(choose, name):
    files = {name: tmj(tilesets=[]), "game.tiled-project": "{}"}

    assert choose(f"load_map('{name}')", **files).shipped == sorted(files)


def test_the_players_folder_and_late_imports_are_found(tmp_path):
    code = "GAME = 'Moon'\nuser_folder(GAME) / 'a.json'\nimport_module(f'levels.{name}')"
    write(tmp_path, {"main.py": code, "levels/cave.py": ""})

    game = read_game(tmp_path / "main.py")

    assert (game.user_folders, game.late_imports) == ({"Moon"}, {"levels.cave"})


def test_include_adds_and_exclude_wins(choose):
    settings = "\ufeff[tool.vitrail.build]\r\ninclude = ['mods/', '*.PEM']\r\nexclude = ['b.*']\r\n"

    assets = choose(
        "'a.png', 'b.png'", "a.png", "b.png", "mods/a", "mods/b.txt", **{"pyproject.toml": settings}
    )

    assert assets.shipped == ["a.png", "mods/a", "server.PEM"]


@pytest.mark.parametrize("folder", ["mods/", "mods", "./mods/", "mods/*", "mods/**", "mods\\"])
def test_an_included_folder_keeps_its_secrets(choose, folder):
    settings = {"pyproject.toml": f"[tool.vitrail.build]\ninclude = ['{folder}']"}

    assert choose("", "mods/a.py", "mods/host.pem", "mods/secrets.toml", **settings).shipped == ["mods/a.py"]


@pytest.mark.parametrize("folder", ["./art/old/", "art\\old", ".\\art\\old\\*"])
def test_a_folder_is_excluded_however_its_path_is_spelt(choose, folder):
    settings = {"pyproject.toml": f"[tool.vitrail.build]\nexclude = ['{folder}']"}

    assert choose("load('art/')", "art/a.png", "art/old/a.png", **settings).shipped == ["art/a.png"]


def test_a_path_may_lead_up_from_a_module(choose, tmp_path):
    files = {"parts/ui/menu.py": "load(os.path.join(os.path.dirname(__file__), '..', '..', 'art', 'a.png'))"}
    assets = choose("import parts.ui.menu", "art/a.png", **files)

    copy_assets(read_game(tmp_path / "main.py"), assets, built := tmp_path / "built")

    assert (built / "parts/ui/../../art/a.png").is_file() and any((built / "parts/ui").iterdir())


def test_a_built_game_may_import_everything_and_open_its_files_from_anywhere(tmp_path):
    code = "from vitrail import *\ndef read(name): return open(name).read()\nprint(read('a.txt'))"
    write(game := tmp_path / "game", {"main.py": code, "a.txt": "found"})
    found = read_game(game / "main.py")
    left_out = left_out_modules(found, [])
    frozen = f"import sys\nsys._MEIPASS = {str(game)!r}\n"
    frozen += f"sys.modules.update(dict.fromkeys({{*{left_out!r}}} - sys.modules.keys()))\n"
    write(tmp_path, {"built.py": f"{frozen}{start_script(read_settings(game), found, left_out)}\n{code}"})

    assert output(python("built.py", cwd=tmp_path, VITRAIL_USER_FOLDER="player")).strip() == "found"
    assert (tmp_path / "player/game/game.log").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("includes = []", "takes name, icon, include, exclude"),
        ("include = 'art'", "Expected `array`"),
        ("include = ['atr/']", "matches no file"),
        ("name = 'a/b'", "cannot be that of a file"),
        ("name = ", "line 2"),
    ],
)
def test_a_mistake_in_the_settings_is_named(choose, line, words):
    with pytest.raises(VitrailError, match=words):
        choose("", **{"pyproject.toml": f"[tool.vitrail.build]\n{line}\n"})


def test_the_report_lists_what_is_left_out_and_what_is_outside(tmp_path):
    notes = {f"game/notes/{number}.txt": "" for number in range(11)}
    write(tmp_path, {"game/main.py": "load('../a.png')", "a.png": "", "game/secrets.toml": "", **notes})
    game = tmp_path / "game"

    lines = report(choose_assets(game, read_game(game / "main.py"), read_settings(game)))

    listed = [each.strip() for each in lines if each.startswith(" ")]
    assert listed == ["notes/ (11 files)", "secrets.toml", str(tmp_path / "a.png")]


def test_a_link_to_a_folder_is_followed_but_not_round_in_a_circle(tmp_path):
    write(tmp_path, {"game/main.py": "Path('art')", "art/a.png": ""})
    (game := tmp_path / "game").joinpath("art").symlink_to(tmp_path / "art")
    (tmp_path / "art/back").symlink_to(game)

    assert choose_assets(game, read_game(game / "main.py"), read_settings(game)).shipped == ["art/a.png"]


@pytest.mark.parametrize(
    ("code", "files", "needed"),
    [
        ("from vitrail import App\n', '.join(words)", {}, set()),
        ("import vitrail as v\nv.join(app)", {}, {"aioquic", "ssl"}),
        ("import vitrail.screens\nvitrail.host(app)", {}, {"aioquic", "ssl"}),
        ("from vitrail import *\nNavMesh.bake()", {}, {"shapely"}),
        ("from vitrail.demos import lantern", {}, {"shapely"}),
        ("Text('สวัสดี')", {}, {"icu4py"}),
        ("", {"words.ini": "hello = สวัสดี"}, {"icu4py"}),
        ("", {"a.woff2": ""}, {"fontTools"}),
        ("", {"a.glb": "KHR_draco_mesh_compression"}, {"DracoPy"}),
        ("import soundfile, sqlite3", {}, {"soundfile", "sqlite3", "ssl"}),
    ],
)
def test_a_library_goes_only_with_a_game_that_uses_it(tmp_path, code, files, needed):
    write(tmp_path, {"main.py": code, **files})
    sometimes = {"aioquic", "shapely", "icu4py", "fontTools", "DracoPy", "soundfile", "sqlite3", "ssl"}

    left_out = set(left_out_modules(read_game(tmp_path / "main.py"), [tmp_path / each for each in files]))

    assert sometimes - left_out == needed
    assert {"slimgui", "readline", "pytest"} <= left_out and not {"numpy", "pyglet", "rapier3d"} & left_out


def test_a_mac_gets_the_application_alone(tmp_path):
    write(tmp_path, {"Moon/Moon": "", "Moon.app/Contents/MacOS/Moon": ""})

    folder, program = gather(tmp_path, "Moon", "darwin")

    assert [each.name for each in folder.iterdir()] == ["Moon.app"] and (folder / program).is_file()
