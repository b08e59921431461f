"""The manual's examples run, and its links lead somewhere."""

import inspect
import re

import pytest
from gltf import character
from mapfiles import SHEET, aseprite, layer, tmx
from processes import ROOT, output, python
from processes import vitrail as command

import vitrail
from vitrail.testing.pictures import Snapshot

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """A block that begins with a file's name is part of a package, which test_plugin.py builds."""
    return re.findall(r"```python\n(?!# \w+\.py\n)(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_and_draw(offscreen_app, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    character().save(tmp_path / "hero.glb")
    (tmp_path / "sheet.png").write_bytes(SHEET)
    (tmp_path / "level.tmx").write_text(tmx(layer([[1, 2]])))
    (tmp_path / "hero.json").write_text(aseprite())
    app = offscreen_app
    names = {name: getattr(vitrail, name) for name in vitrail.__all__}
    names |= {"app": app, "world": app.world, "__name__": "manual"}
    app.world.spawn(vitrail.Transform(position=(0, 0, 5)), vitrail.Camera(order=-1))

    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
        app.step()
    for test in [function for name, function in names.items() if name.startswith("test_")]:
        backend = "offscreen" if "offscreen_app" in inspect.signature(test).parameters else "none"
        with vitrail.App(size=(320, 240), backend=backend) as fresh:
            stored = Snapshot(tmp_path, tmp_path, test.__name__, is_updating=True)
            test(fresh, *[stored] * ("snapshot" in inspect.signature(test).parameters))

    assert app.time.frame >= len(examples(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tutorial_is_one_file_that_runs_and_passes_its_tests(offscreen_app, tmp_path):
    (tmp_path / "coins.py").write_text("\n\n".join(examples(ROOT / "docs" / "tutorial.md")), "utf-8")

    output(command("run", "coins.py", "--offscreen", "--frames", 2, "--screenshot", "a.png", cwd=tmp_path))

    assert (tmp_path / "a.png").exists()
    assert "3 passed" in output(python("-m", "pytest", "coins.py", cwd=tmp_path))


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)

    assert [name for name in vitrail.__all__ if not re.search(rf"\b{name}\b", manual)] == []
