"""The licences of all that is in a build, which most of them say must go with it."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_IS_NOTICE = re.compile(
    r"(^|/)(licenses/.*|(licen[cs]e|copying|notice|authors)[^/]*)(?<!\.py)(?<!\.pyc)$", re.I
)
_COMMON = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")
_RULE = "=" * 100
_PREFACE = """\
This game was made with the software and fonts below, and each comes under its own licence.
A library under the LGPL is a separate file of the game, which you may replace with another build of it.
The source of each is at the address that is given with it.
"""


def write_notices(destination: Path, sources: Iterable[Path], libraries: Iterable[Path]) -> list[Path]:
    """`sources` are the files that went in. Gives those of the system's `libraries` that have no text."""
    used = {each.resolve() for each in sources}
    packages = {each.name: each for each in metadata.distributions() if _has_any(each, used)}
    packages |= {name: metadata.distribution(name) for name in ("vitrail", "pyinstaller")}  # its launcher
    sections = [_python(), *(_package(packages[name]) for name in sorted(packages, key=str.lower))]
    found = {each: _system_texts(each) for each in sorted(libraries)}
    sections += [_section(each.name, texts) for each, texts in found.items() if texts]
    destination.write_text("\n".join([_PREFACE, *sections]), "utf-8")
    return [each for each, texts in found.items() if not texts]


def _has_any(package: metadata.Distribution, used: set[Path]) -> bool:
    root = Path(str(package.locate_file(""))).resolve()
    return any(root / each in used for each in package.files or ())


def _section(title: str, texts: Iterable[str]) -> str:
    return "\n".join([_RULE, title, _RULE, "", *(each.rstrip() + "\n" for each in dict.fromkeys(texts))])


def _text(path: object) -> str:
    return Path(str(path)).read_text("utf-8", "replace")


def _python() -> str:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    files = [each / "LICENSE.txt" for each in places if (each / "LICENSE.txt").is_file()]
    title = f"Python {sys.version.split()[0]}\nhttps://www.python.org"
    return _section(title, map(_text, files[:1]) if files else _system_texts(Path(sys.executable).resolve()))


def _package(package: metadata.Distribution) -> str:
    about, files = package.metadata, package.files or []
    declared = about.get_all("License-Expression") or about.get_all("License") or [""]
    licence = declared[0].partition("\n")[0]
    addresses = [*(about.get_all("Home-page") or ()), *(about.get_all("Project-URL") or ())]
    texts = [_text(each.locate()) for each in files if _IS_NOTICE.search(each.as_posix())]
    if not texts and "Apache" in licence:  # rapier's wheel names its licence, whose text is the same for all
        texts = [_text(each.locate()) for each in metadata.files("uharfbuzz") or () if each.name == "LICENSE"]
    bills = (each.locate() for each in files if "sboms" in each.parts)
    if parts := sorted({line for each in bills for line in _compiled_in(each)}):
        texts.append("\n".join(["These are compiled into it:", *parts]))
    title = "\n".join(filter(None, [f"{package.name} {package.version}", licence, *addresses]))
    return _section(title, texts)


def _compiled_in(bill: object) -> Iterator[str]:
    """From a wheel's bill of materials, in CycloneDX's format."""
    for part in json.loads(_text(bill)).get("components", ()):
        terms = [
            each.get("expression") or each.get("license", {}).get("id") for each in part.get("licenses", ())
        ]
        if any(terms) and part.get("scope", "required") == "required":
            by = f", by {part['author']}" if part.get("author") else ""
            yield f"  {part['name']} {part.get('version', '')}{by}: {', '.join(filter(None, terms))}"


def _system_texts(library: Path) -> list[str]:
    """From whichever of conda, dpkg and rpm installed it."""
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        about = json.loads(_text(record))
        if any(Path(each).name == library.name for each in about.get("files", ())):
            files = Path(about.get("extracted_package_dir", record), "info", "licenses").rglob("*")
            return [f"{about['name']}: {about.get('license')}", *map(_text, filter(Path.is_file, files))]
    real = library.resolve()
    for line in _ask("dpkg-query", "--search", f"*/{real.parent.name}/{real.name}")[:1]:
        if (file := Path("/usr/share/doc", line.partition(":")[0], "copyright")).is_file():
            named = map(Path, _COMMON.findall(text := _text(file)))
            return [text, *map(_text, filter(Path.is_file, named))]
    listed = map(Path, _ask("rpm", "--query", "--licensefiles", "--file", str(real)))
    return [_text(each) for each in listed if each.is_file()]


def _ask(*command: str) -> list[str]:
    if shutil.which(command[0]) is None:
        return []
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return [] if done.returncode else done.stdout.splitlines()
