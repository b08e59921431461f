"""What a game's code imports and names, found by reading it. None of it is run."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from vitrail.framework.errors import VitrailError

_PATH_CLASSES = {"Path", "PurePath", "PosixPath", "WindowsPath", "join", "joinpath"}
_UNCHANGED = {"str", "fspath", "abspath", "normpath", "resolve", "absolute", "as_posix"}
_LISTERS = {"glob", "iglob", "iterdir", "listdir", "rglob", "scandir", "walk"}
_OPENERS = {"open", "read_bytes", "read_text", *_LISTERS}
_IMPORTERS = {"import_module", "__import__"}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[-\d.]*[sdifr]")


@dataclass(frozen=True)
class Mention:
    """Text that may be a path. In the `pattern`, a `*` stands for what only the running game knows."""

    pattern: str
    folder: Path  # of the module that has it
    may_be_folder: bool
    is_opened: bool  # by Python itself, which looks in the working directory alone


@dataclass
class GameCode:
    modules: dict[Path, ast.Module] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)  # of what is not the game's own, in full
    late_imports: set[str] = field(default_factory=set)  # by a call, which PyInstaller does not see
    words: set[str] = field(default_factory=set)  # every name and attribute
    mentions: set[Mention] = field(default_factory=set)
    user_folders: set[str] = field(default_factory=set)

    @property
    def vitrail_names(self) -> set[str]:
        """Those that it may take from Vitrail. `join` is also a method of every string."""
        nodes = [each for tree in self.modules.values() for each in ast.walk(tree)]
        aliases = [each for each in nodes if isinstance(each, ast.alias)]
        ours = {each.asname or each.name for each in aliases if each.name == "vitrail"}
        names = {each.removeprefix("vitrail.") for each in self.imports if each.startswith("vitrail.")}
        for each in nodes:
            if isinstance(each, ast.Attribute) and getattr(each.value, "id", None) in ours:
                names.add(each.attr)
            elif isinstance(each, ast.Name) and any(alias.name == "*" for alias in aliases):
                names.add(each.id)
        return names


def read_game(script: Path) -> GameCode:
    """The script, and each module that it leads to which is no installed package."""
    game, waiting = GameCode(), [script]
    while waiting:
        if (path := waiting.pop()) not in game.modules:
            game.modules[path] = tree = _parse(path)
            for name in _imported(tree, path, script.parent):
                files = _files_of(name, script.parent)
                waiting += files
                game.imports |= set() if files else {name}
    reader = _Reader(game)
    for path, tree in game.modules.items():
        reader.read(tree, None, path.parent)
    return game


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except (SyntaxError, ValueError, OSError) as error:
        raise VitrailError(f"{path} cannot be read: {error}.") from None


def _called(node: ast.AST | None) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def _imported(tree: ast.Module, path: Path, root: Path) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = _package_of(path, root)
            above = above[: len(above) + 1 - node.level] if node.level else []
            module = [*above, *filter(None, [node.module])]
            yield from (".".join([*module, each.name.strip("*")]).strip(".") for each in node.names)
        elif isinstance(node, ast.Call) and _called(node) in _IMPORTERS and node.args:
            yield from _late_imports(node.args[0], root)


def _package_of(path: Path, root: Path) -> list[str]:
    if path.is_relative_to(root):
        return list(path.parent.relative_to(root).parts)
    is_in_package = (path.parent / "__init__.py").exists()
    return [*_package_of(path.parent, root), path.parent.name] if is_in_package else []


def _late_imports(argument: ast.expr, root: Path) -> list[str]:
    name = _Reader(GameCode()).pattern(argument)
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
        spec = None if top in (*sys.stdlib_module_names, "vitrail", "") else find_spec(top)
        if spec is None or not spec.origin or {"site-packages", "dist-packages"} & {*Path(spec.origin).parts}:
            return []
        root = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
    for part in name.split("."):
        root /= part
        found += [each for each in (root / "__init__.py", root.with_suffix(".py")) if each.is_file()][:1]
    return found


class _Reader:
    def __init__(self, game: GameCode) -> None:
        self._game, self._values, self._functions = game, defaultdict[str, list[ast.expr | None]](list), set()
        for node in (each for tree in game.modules.values() for each in ast.walk(tree)):
            if isinstance(node, ast.Assign | ast.AnnAssign):
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._values[getattr(target, "id", "")].append(node.value)
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                self._functions.add(node.name)
            elif isinstance(node, ast.alias):
                game.words.add(node.name)
            elif isinstance(node, ast.Name | ast.Attribute):
                game.words.add(node.id if isinstance(node, ast.Name) else node.attr)
            if isinstance(node, ast.Call) and _called(node) in _IMPORTERS and node.args:
                game.late_imports.update(_late_imports(node.args[0], next(iter(game.modules)).parent))

    def read(self, node: ast.AST, user: ast.AST | None, folder: Path, is_piece: bool = False) -> None:
        """Only a whole expression counts, so `HERE / "data" / "a.txt"` names that file and not its folder."""
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return  # a docstring
        pieces, call = self._pieces(node), _called(user)
        if isinstance(node, ast.expr) and not is_piece and re.search(r"\w", pattern := self.pattern(node)):
            is_text = isinstance(node, ast.Constant | ast.JoinedStr | ast.Name | ast.Attribute)
            is_opened = call in _OPENERS or _called(node) in _OPENERS or getattr(user, "attr", "") in _OPENERS
            # A bare word such as "notes" is more often a label or a state than the folder of that name.
            is_label = isinstance(user, ast.Compare | ast.Subscript | ast.MatchValue) or (
                call and call not in self._functions
            )
            may_be_folder = not (is_text and is_label) or is_opened or "/" in pattern
            self._game.mentions.add(Mention(pattern, folder, may_be_folder, is_opened))
            if call == "user_folder" and "*" not in pattern:
                self._game.user_folders.add(pattern)
        passes_on = isinstance(node, ast.keyword | ast.FormattedValue)
        for child in ast.iter_child_nodes(node):
            is_receiver = isinstance(node, ast.Call) and child is node.func
            is_inner = child in pieces or (bool(pieces) and is_receiver)
            is_inner |= is_piece and isinstance(node, ast.Attribute | ast.FormattedValue)
            self.read(child, user if passes_on else node, folder, is_inner)

    def pattern(self, node: ast.AST, depth: int = 0) -> str:
        if isinstance(node, ast.Constant):
            return node.value.replace("\\", "/") if isinstance(node.value, str) else "*"
        if isinstance(node, ast.Name | ast.Attribute):
            name = node.id if isinstance(node, ast.Name) else node.attr
            values = self._values.get(name, []) if name.isupper() else []  # only a constant has one value
            is_known = len(values) == 1 and depth < 8
            return self.pattern(values[0], depth + 1) if is_known and values[0] else "*"
        if isinstance(node, ast.FormattedValue):
            return self.pattern(node.value, depth)
        parts, call = [self.pattern(each, depth) for each in self._pieces(node)], _called(node)
        if not parts:
            return "*"
        if call == "format" or isinstance(getattr(node, "op", None), ast.Mod):
            return _PLACEHOLDER.sub("*", parts[0])
        if call == "with_suffix":
            return re.sub(r"\.\w*$", "", parts[0]) + parts[-1]
        if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "op", None), ast.Add):
            return re.sub(r"\*+", "*", "".join(parts))
        if call == "rglob":
            parts.insert(-1, "**")
        return "/".join(parts)

    @staticmethod
    def _pieces(node: ast.AST) -> list[ast.expr]:
        """What a path is put together from, if this puts one together."""
        if isinstance(node, ast.JoinedStr):
            return node.values
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.Add | ast.Mod):
            return [node.left] if isinstance(node.op, ast.Mod) else [node.left, node.right]
        if not isinstance(node, ast.Call):
            return []
        call, receiver = _called(node), [node.func.value] if isinstance(node.func, ast.Attribute) else []
        if (
            call in ("joinpath", "glob", "rglob", "with_suffix")
            and getattr(receiver and receiver[0], "id", "") != "glob"
        ):
            return receiver + node.args
        if call in _PATH_CLASSES and not (receiver and isinstance(receiver[0], ast.Constant)):
            return node.args
        return receiver if call == "format" else (node.args or receiver)[:1] if call in _UNCHANGED else []
