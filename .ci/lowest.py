"""Prints pip constraints that hold each dependency to the lowest version that pyproject.toml allows."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
# pytest is here because a game's own pytest loads Vitrail's plugin.
plugin_host = [each for each in extras["test"] if re.match(r"pytest(?![\w-])", each)]
for requirement in project["dependencies"] + extras["compressed"] + extras["inspector"] + plugin_host:
    if not (floor := re.match(r"([\w.-]+)>=([\w.]+)", requirement)):
        sys.exit(f"pyproject.toml gives no lowest version for {requirement!r}. Write it as NAME>=VERSION.")
    print(f"{floor[1]}=={floor[2]}")
