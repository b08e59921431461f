"""Brings running Python code up to date with its file, and leaves every object as it is.

A function gets new code in place, so whoever holds it (a stage, a button, another module) calls the new one.
Nothing else is run again but new imports, definitions and names, and CONSTANTS that would now differ.
"""

import ast
import contextlib
import copy
import gc
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from vitrail.framework.errors import VitrailError

_ABSENT = object()
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
Key = tuple[str, int]  # a qualified name, and which of those with that name it is


class Script:
    """One of the game's files, as it was when it last ran well."""

    def __init__(self, path: Path, names: dict[str, Any], others: dict[Path, "Script"]) -> None:
        self.path, self.names, self._others = path, names, others
        self._tree, self._codes = self._read()
        self._undo: list[Callable[[], object]] = []

    def reload(self) -> list[str]:
        """Gives what could not take effect. If it raises, nothing has changed."""
        tree, codes = self._read()
        if not tree.body and self._tree.body:
            raise VitrailError(f"{self.path.name} is empty.")
        self._undo = []
        try:
            waiting = self._run_changes(tree.body, self._tree.body, None) + self._patch(codes)
        except BaseException:
            self.undo()
            raise
        self._set(self, "_tree", tree)
        self._set(self, "_codes", codes)
        return waiting

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()

    def _read(self) -> tuple[ast.Module, dict[Key, CodeType]]:
        tree, counts, codes = ast.parse(self.path.read_bytes(), str(self.path)), Counter[str](), {}
        for code in _nested(compile(tree, str(self.path), "exec", dont_inherit=True)):
            counts[code.co_qualname] += 1
            codes[code.co_qualname, counts[code.co_qualname]] = code
        return tree, codes

    def _patch(self, codes: dict[Key, CodeType]) -> list[str]:
        keys = {
            (code.co_qualname, code.co_firstlineno, code.co_code): key for key, code in self._codes.items()
        }
        before, after = (Counter(name for name, _ in each) for each in (self._codes, codes))
        waiting = set()
        for function in gc.get_objects():
            if type(function) is FunctionType and function.__globals__ is self.names:
                old = function.__code__
                key = keys.get((old.co_qualname, old.co_firstlineno, old.co_code))
                if key in codes and before[old.co_qualname] == after[old.co_qualname]:
                    if codes[key].co_freevars == old.co_freevars:
                        self._set(function, "__code__", codes[key])
                    else:
                        waiting.add(f"{old.co_qualname}, which uses other variables from around it")
        return sorted(waiting)

    def _run_changes(self, body: list[ast.stmt], before: list[ast.stmt], owner: Any) -> list[str]:
        """For the statements of the module, or of the class `owner`."""
        unchanged, waiting = set(map(ast.dump, before)), []
        known = self.names if owner is None else vars(owner)
        renewed: set[str] = set()
        for statement in body:
            name = _name_given_by(statement)
            is_derived = name.isupper() and renewed and not renewed.isdisjoint(_names_in(statement))
            if ast.dump(statement) in unchanged and not is_derived:
                continue
            if isinstance(statement, _FUNCTIONS) and name in known:
                self._take_defaults(statement, known[name])
            elif isinstance(statement, ast.ClassDef) and isinstance(known.get(name), type):
                was = [each.body for each in before if isinstance(each, ast.ClassDef) and each.name == name]
                waiting += self._run_changes(statement.body, was[0] if was else [], known[name])
            elif owner is not None and isinstance(statement, _FUNCTIONS):
                self._set(owner, name, self._run(statement)[name])
            elif owner is None and (
                isinstance(statement, ast.Import | ast.ImportFrom)
                or name.isupper()
                or (name and name not in known)
            ):
                for each, value in self._run(statement).items():
                    self._define(each, value)
                    renewed.update([each] * each.isupper())
            elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
                waiting.append(f"line {statement.lineno}")
        return waiting

    def _run(self, statement: ast.stmt) -> dict[str, Any]:
        made: dict[str, Any] = {}
        exec(
            compile(ast.Module([statement], []), str(self.path), "exec", dont_inherit=True), self.names, made
        )
        return {name: value for name, value in made.items() if name != "__annotations__"}

    def _take_defaults(self, definition: ast.FunctionDef | ast.AsyncFunctionDef, function: Any) -> None:
        if type(function) is FunctionType and function.__code__.co_name == definition.name:
            bare = copy.copy(definition)
            bare.decorator_list = []
            new = self._run(bare)[definition.name]
            self._set(function, "__defaults__", new.__defaults__)
            self._set(function, "__kwdefaults__", new.__kwdefaults__)

    def _define(self, name: str, value: Any) -> None:
        """A constant also changes in the modules that took it with `from ... import`."""
        old, holders = self.names.get(name, _ABSENT), [self.names]
        if name.isupper() and old is not _ABSENT:
            holders += [
                each.names
                for each in self._others.values()
                if each.imports(name) and each.names.get(name) is old
            ]
        for names in holders:
            was = names.get(name, _ABSENT)
            self._undo.append(
                partial(names.pop, name) if was is _ABSENT else partial(names.update, {name: was})
            )
            names[name] = value

    def imports(self, name: str) -> bool:
        imports = (each for each in self._tree.body if isinstance(each, ast.ImportFrom))
        return any(alias.name in (name, "*") for each in imports for alias in each.names)

    def _set(self, target: Any, name: str, value: Any) -> None:
        old = vars(target).get(name, _ABSENT) if isinstance(target, type) else getattr(target, name)
        setattr(target, name, value)
        self._undo.append(
            partial(delattr, target, name) if old is _ABSENT else partial(setattr, target, name, old)
        )


class Scripts:
    """The imported files under a game's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._module_count = folder.resolve(), 0
        self._found: dict[Path, Script] = {}

    def current(self) -> list[Script]:
        if self._module_count != len(sys.modules):
            self._module_count = len(sys.modules)
            for names in (getattr(each, "__dict__", {}) for each in list(sys.modules.values())):
                path = Path(str(names.get("__file__")))
                is_new = path.suffix == ".py" and "-packages" not in str(path) and path not in self._found
                if is_new and path.resolve().is_relative_to(self._folder):
                    with contextlib.suppress(OSError, SyntaxError, ValueError):
                        self._found[path] = Script(path, names, self._found)
        return list(self._found.values())


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _names_in(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _name_given_by(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
        case ast.Assign([ast.Tuple([ast.Name(name), *_])]):
            return name
    return ""
