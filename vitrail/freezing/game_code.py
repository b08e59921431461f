"""What a game's code imports and names, found by reading it. None of it is run."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from vitrail.framework.errors import VitrailError
from vitrail.freezing.mentions import Mention, MentionFinder, called

_NOT_A_GAMES = {*sys.stdlib_module_names, "__main__", "vitrail", ""}


@dataclass
class GameCode:
    folder: Path
    modules: dict[Path, ast.Module]
    imports: set[str]  # of what is not the game's own, in full

    @property
    def late_imports(self) -> set[str]:
        """Those that are made by a call, which PyInstaller does not see."""
        return {name for node in self._nodes for name in _late_imports(node, self.folder)}

    @property
    def mentions(self) -> set[Mention]:
        return {
            each for path, tree in self.modules.items() for each in self._finder.mentions(tree, path.parent)
        }

    @property
    def user_folders(self) -> set[str]:
        """The names that it gives to `user_folder`."""
        calls = (each for each in self._nodes if isinstance(each, ast.Call) and called(each) == "user_folder")
        given = (value for each in calls for value in (*each.args, *(named.value for named in each.keywords)))
        return {name for name in map(self._finder.pattern, given) if "*" not in name}

    @property
    def words(self) -> set[str]:
        """Every name and attribute."""
        fields = {ast.alias: "name", ast.Name: "id", ast.Attribute: "attr"}
        return {getattr(each, fields[type(each)]) for each in self._nodes if type(each) in fields}

    @property
    def vitrail_names(self) -> set[str]:
        """Those that it may take from Vitrail. `words` will not do, since every string has a `join` too."""
        aliases = [each for each in self._nodes if isinstance(each, ast.alias)]
        ours = {each.asname or each.name for each in aliases if each.name == "vitrail"}
        ours |= {"vitrail" for each in aliases if each.name.startswith("vitrail.")}
        has_star = any(each.name == "*" for each in aliases)
        names = {each.removeprefix("vitrail.") for each in self.imports if each.startswith("vitrail.")}
        for each in self._nodes:
            if isinstance(each, ast.Attribute) and getattr(each.value, "id", None) in ours:
                names.add(each.attr)
            elif isinstance(each, ast.Name) and has_star:
                names.add(each.id)
        return names

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return [each for tree in self.modules.values() for each in ast.walk(tree)]

    @cached_property
    def _finder(self) -> MentionFinder:
        return MentionFinder(self.modules.values())


def read_game(script: Path) -> GameCode:
    """The script, and each module that it leads to which is no installed package."""
    modules: dict[Path, ast.Module] = {}
    imports, waiting = set(), [script]
    while waiting:
        if (path := waiting.pop()) not in modules:
            modules[path] = tree = _parse(path)
            for name in _imported(tree, path, script.parent):
                if files := _files_of(name, script.parent):
                    waiting += files
                else:
                    imports.add(name)
    return GameCode(script.parent, modules, imports)


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except (SyntaxError, ValueError, OSError) as error:
        raise VitrailError(f"{path} cannot be read: {error}.") from None


def _imported(tree: ast.Module, path: Path, root: Path) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = _package_of(path, root)
            above = above[: len(above) + 1 - node.level] if node.level else []
            module = [*above, *filter(None, [node.module])]
            yield from (".".join([*module, each.name.strip("*")]).strip(".") for each in node.names)
        else:
            yield from _late_imports(node, root)


def _package_of(path: Path, root: Path) -> list[str]:
    if path.is_relative_to(root):
        return list(path.parent.relative_to(root).parts)
    is_in_package = (path.parent / "__init__.py").exists()
    return [*_package_of(path.parent, root), path.parent.name] if is_in_package else []


def _late_imports(node: ast.AST, root: Path) -> list[str]:
    """What a call such as `import_module(f"levels.{name}")` may import."""
    if not (isinstance(node, ast.Call) and called(node) in ("import_module", "__import__") and node.args):
        return []
    name = MentionFinder().pattern(node.args[0])
    if not re.fullmatch(r"\w[\w.*]*", name):
        return []
    if "*" not in name:
        return [name]
    found = root.glob(re.sub(r"\*+", "*", name).replace(".", "/") + ".py")
    return [".".join(each.relative_to(root).with_suffix("").parts) for each in found]


def _files_of(name: str, root: Path) -> list[Path]:
    """The source files that importing it runs, unless they are those of an installed package."""
    top, found = name.partition(".")[0], []
    if name.startswith("vitrail.demos."):  # these are games too, and have needs of their own
        top, name = "vitrail.demos", name.removeprefix("vitrail.")
    if not ((root / top).is_dir() or (root / f"{top}.py").is_file()):
        spec = None if top in _NOT_A_GAMES else find_spec(top)
        if spec is None or not spec.origin or {"site-packages", "dist-packages"} & {*Path(spec.origin).parts}:
            return []
        root = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
    for part in name.split("."):
        root /= part
        found += [each for each in (root / "__init__.py", root.with_suffix(".py")) if each.is_file()][:1]
    return found
