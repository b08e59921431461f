"""The code of docs/plugins.md is a package of its own, which builds, installs and passes its test."""

import os
import re
from importlib.util import find_spec

import pytest
from processes import ROOT, output, python


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "source").mkdir()
    page = (ROOT / "docs/plugins.md").read_text("utf-8")
    for name, code in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(code)
    return folder


def test_it_builds_installs_and_passes_its_test_on_public_names_alone(source, tmp_path):
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"
    output(python("-m", "pip", "install", *offline, "--target", tmp_path / "site", source))
    (game := tmp_path / "game").mkdir()
    (source / "test_patrol.py").rename(game / "test_patrol.py")

    folders = os.pathsep.join(map(str, (tmp_path / "site", ROOT)))
    assert "1 passed" in output(python("-m", "pytest", cwd=game, PYTHONPATH=folders))
    assert not re.search(r"vitrail\.\w|\._", (source / "vitrail_patrol.py").read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.skipif(find_spec("mypy") is None, reason="mypy comes with the extra `lint`")
def test_it_passes_strict_mypy_which_also_checks_a_columnars_keywords(source):
    lines = "from vitrail import Columnar", "class Heat(Columnar):", "    value: float = 0", "Heat(value=1)"
    (source / "heat.py").write_text("\n".join([*lines, "Heat(valeu=1)", "Heat(value='hot')"]))
    options = "--strict", "--follow-imports=silent", "--no-error-summary", "--cache-dir", source / "cache"

    said = python("-m", "mypy", *options, source / "vitrail_patrol.py", source / "heat.py", cwd=ROOT).stdout

    assert re.findall(r"(\w+\.py:\d+): error.*\[(.*)\]", said) == [
        ("heat.py:5", "call-arg"),
        ("heat.py:6", "arg-type"),
    ]
