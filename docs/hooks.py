"""For mkdocs: the README is the first page, and the reference lists every public name."""

import re
from pathlib import Path

from mkdocs.structure.files import File

import vitrail
from vitrail import extend

README = Path(__file__).parents[1] / "README.md"


def on_files(files, config):
    files.append(
        File.generated(config, "index.md", content=README.read_text("utf-8").replace("](docs/", "]("))
    )
    return files


def on_page_markdown(markdown, page, **_):
    if page.file.name == "reference":
        stub = Path(vitrail.__file__).with_suffix(".pyi").read_text("utf-8")
        homes = {name: module for module, name in re.findall(r"from (\S+) import (\w+)", stub)}
        markdown += "".join(f"\n::: vitrail{homes[name]}.{name}\n" for name in vitrail.__all__)
        imports = re.findall(r"from (vitrail\S+) import (.+)", Path(extend.__file__).read_text("utf-8"))
        homes = {name: module for module, names in imports for name in names.split(", ")}
        names = [name for name in extend.__all__ if name != "checks"]  # of which only a part is promised
        markdown += "\n# vitrail.extend\n"
        markdown += "".join(f"\n::: {homes.get(name, 'vitrail.extend')}.{name}\n" for name in names)
    # The site holds no source files, so a link to one keeps only its words.
    return re.sub(
        r"\[([^]]+)]\((\.\./[^)]*|LICENSE)\)", r"\1", markdown.replace("](../README.md", "](index.md")
    )
