"""The paths that Python code may name, worked out from its syntax alone.

Running the game would find only the levels that the run reaches, and taking its whole folder would ship
secrets and sources.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

_JOINERS = {"Path", "PurePath", "PosixPath", "WindowsPath", "join", "joinpath"}
_PATH_METHODS = {"joinpath", "glob", "rglob", "with_suffix"}  # which add their arguments to a path
_CONVERTERS = {"str", "fspath", "abspath", "normpath", "resolve", "absolute", "as_posix"}
_GLOBS = {"glob", "iglob", "rglob"}
_GETTEXT = {"translation", "bindtextdomain"}
_OPENERS = {"open", "read_bytes", "read_text", "iterdir", "listdir", "scandir", "walk"} | _GLOBS | _GETTEXT
_WRITERS = {"screenshot", "save_scene", "write_bytes", "write_text", "mkdir", "makedirs"}
_ELSEWHERE = "/elsewhere"  # stands for a folder on the player's machine
_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"\n]+)"', re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[-\d.]*[sdifr]")
_MOST_CONSTANTS = 8  # that are followed one through another, so that a circle of them ends


@dataclass(frozen=True)
class Mention:
    """Text that may be a path. In the `pattern`, a `*` stands for what only the running game knows."""

    pattern: str
    folder: Path  # of the module that has it
    may_be_folder: bool


class MentionFinder:
    """It knows the constants and functions of all the `modules`, by their bare names."""

    def __init__(self, modules: Iterable[ast.Module] = ()) -> None:
        self._assigned: defaultdict[str, list[ast.expr | None]] = defaultdict(list)
        self._own_functions: set[str] = set()
        for node in (each for tree in modules for each in ast.walk(tree)):
            if isinstance(node, ast.Assign | ast.AnnAssign):
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._assigned[_name(target)].append(node.value)
            elif isinstance(node, ast.arg):
                self._assigned[node.arg].append(None)
            elif isinstance(node, ast.For | ast.comprehension):
                self._assigned[_name(node.target)].append(None)
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                self._own_functions.add(node.name)

    def mentions(self, module: ast.Module, folder: Path) -> Iterator[Mention]:
        for node, user in _whole_expressions(module):
            if re.search(r"\w", pattern := self.pattern(node)) and not _is_written(user):
                yield from (Mention(each, folder, False) for each in _INCLUDE.findall(pattern))
                if not _GLOBS.isdisjoint((called(user), called(node))):
                    pattern = re.sub(r"(\?|\[[^]/]+\])+", "*", pattern)
                is_opened = not _OPENERS.isdisjoint((called(user), called(node), getattr(user, "attr", "")))
                may_be_folder = is_opened or "/" in pattern or not self._is_label(node, user)
                yield Mention(pattern, folder, may_be_folder)

    def pattern(self, node: ast.AST, depth: int = 0) -> str:
        """The text that an expression gives, with a `*` for each part that is not known."""
        if isinstance(node, ast.Constant):
            return node.value.replace("\\", "/") if isinstance(node.value, str) else "*"
        if isinstance(node, ast.Name | ast.Attribute):
            return self._value(_name(node), depth + 1) if depth < _MOST_CONSTANTS else "*"
        if called(node) in ("user_folder", "home") and called(node) not in self._own_functions:
            return _ELSEWHERE
        if isinstance(node, ast.Call) and called(node) == "files" and node.args:  # of importlib.resources
            return "*/" + self.pattern(node.args[0], depth).replace(".", "/")
        if isinstance(node, ast.FormattedValue):
            return self.pattern(node.value, depth)
        parts = [self.pattern(each, depth) for each in _pieces(node)]
        call, operator = called(node), getattr(node, "op", None)
        if not parts:
            return "*"
        if call == "format" or isinstance(operator, ast.Mod):
            return _PLACEHOLDER.sub("*", parts[0])
        if call == "with_suffix":
            return re.sub(r"\.\w*$", "", parts[0]) + parts[-1]
        if isinstance(node, ast.JoinedStr) or isinstance(operator, ast.Add):
            return re.sub(r"\*+", "*", "".join(parts))
        if call == "rglob":
            parts.insert(-1, "**")
        return "/".join(parts)

    def _value(self, name: str, depth: int) -> str:
        """That of a name in capitals that is assigned once. Any other may change as the game runs."""
        values = self._assigned.get(name, [])
        if len(values) != 1 or values[0] is None:
            return "/" if name == "sep" and not values else "*"
        pattern = self.pattern(values[0], depth)
        return pattern if name.isupper() or pattern.startswith(_ELSEWHERE) else "*"

    def _is_label(self, node: ast.expr, user: ast.AST | None) -> bool:
        """In `Button("notes")` or `state == "notes"`, the word is not the folder of that name."""
        is_text = isinstance(node, ast.Constant | ast.JoinedStr | ast.Name | ast.Attribute)
        goes_to_a_library = called(user) not in ("", *self._own_functions)
        is_key = isinstance(user, ast.Dict) and node in user.keys
        is_compared = isinstance(user, ast.Compare | ast.Subscript | ast.MatchValue)
        return is_text and (goes_to_a_library or is_key or is_compared)


def called(node: ast.AST | None) -> str:
    """The last name of the function, if it is a call."""
    return _name(node.func) if isinstance(node, ast.Call) else ""


def _name(node: ast.AST | None) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _is_written(user: ast.AST | None) -> bool:
    """In `open(f"{name}.txt", "w")`, the game makes a file, and asks for none of its maker's."""
    if isinstance(user, ast.Call) and called(user) == "open":
        modes = [*user.args[1:2], *(each.value for each in user.keywords if each.arg == "mode")]
        return any(isinstance(each, ast.Constant) and str(each.value)[:1] in ("w", "x") for each in modes)
    return called(user) in _WRITERS or getattr(user, "attr", "") in _WRITERS


def _whole_expressions(
    node: ast.AST, user: ast.AST | None = None, is_piece: bool = False
) -> Iterator[tuple[ast.expr, ast.AST | None]]:
    """Each with the node that uses its value.

    The pieces of a path are passed over, so that `HERE / "data" / "a.txt"` names a file and not its folder.
    """
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    if isinstance(node, ast.expr) and not is_piece:
        yield node, user
    pieces = _pieces(node)
    if pieces and isinstance(node, ast.Call):
        pieces = [*pieces, node.func]
    is_all_one_piece = is_piece and isinstance(node, ast.Attribute | ast.FormattedValue)
    childs_user = user if isinstance(node, ast.keyword | ast.FormattedValue) else node
    for child in ast.iter_child_nodes(node):
        yield from _whole_expressions(child, childs_user, is_all_one_piece or child in pieces)


def _pieces(node: ast.AST) -> list[ast.expr]:
    """What a path is put together from, if this puts one together."""
    if isinstance(node, ast.JoinedStr):
        return node.values
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.Add | ast.Mod):
        return [node.left] if isinstance(node.op, ast.Mod) else [node.left, node.right]
    if not isinstance(node, ast.Call):
        return []
    call, owner = called(node), node.func.value if isinstance(node.func, ast.Attribute) else None
    receiver = [owner] if owner else []
    if call in _PATH_METHODS and getattr(owner, "id", "") != "glob":  # the module, and not a path
        return receiver + node.args
    if call in _JOINERS and not isinstance(owner, ast.Constant):  # as in ", ".join(words)
        return node.args
    if call in _CONVERTERS:
        return (node.args or receiver)[:1]
    return receiver if call == "format" else []
