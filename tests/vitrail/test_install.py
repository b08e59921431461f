import shutil
import subprocess

import pytest
from processes import ROOT, missing, output, python

GAME = """
import components, systems.mine, vitrail
from vitrail.cli import main
print(components.MINE, systems.mine.MINE, vitrail.__file__)
main("demo custom_shader --offscreen --frames 1 --size 32x32 --capture frame.html".split())
"""


@pytest.mark.usefixtures("offscreen_app")
@pytest.mark.parametrize("way", ["wheel", "git"])
@pytest.mark.slow
def test_an_install_runs_beside_a_games_own_components_and_systems(tmp_path, way):
    source, site, game = tmp_path / "source", tmp_path / "sïte packages", tmp_path / "my gäme"
    shutil.copytree(
        ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "docs")
    )
    pip = "-m", "pip", "-q", "--disable-pip-version-check"
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    if way == "wheel":
        for link in filter(lambda path: path.is_symlink(), (source / "vitrail").iterdir()):
            link.unlink()
            link.write_text(f"../{link.name}")  # as a clone on Windows has them
        output(python(*pip, "wheel", *offline, "-w", tmp_path, source))
        (package,) = tmp_path.glob("*.whl")
    else:
        if not shutil.which("git"):
            missing("This test needs git.")
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm test"):
            subprocess.run(["git", *command.split()], cwd=source, check=True)
        package = f"git+{source.as_uri()}"
    output(python(*pip, "install", *offline, "--target", site, package))
    (game / "systems").mkdir(parents=True)
    (game / "components.py").write_text("MINE = 1")
    (game / "systems/mine.py").write_text("MINE = 2")
    (game / "game.py").write_text(GAME)

    installed = sorted(site.rglob("*"))
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")  # a system with no fonts

    said = output(
        python("-B", "game.py", cwd=game, PYTHONPATH=str(site), FONTCONFIG_FILE=str(tmp_path / "fonts.conf"))
    )

    assert said.startswith(f"1 2 {site / 'vitrail'}") and (game / "frame.html").exists()
    assert sorted(path.name for path in site.iterdir() if "dist-info" not in path.name) == ["bin", "vitrail"]
    assert sorted(site.rglob("*")) == installed, "an install may be read-only"
    for data in "py.typed", "demos/custom_shader.glsl", "starter/pytest.ini", "freezing/pre_find_module_path":
        assert (site / "vitrail" / data).exists()
