"""One of the game's files, with every version of it that has run."""

import __future__

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from vitrail.framework.errors import VitrailError
from vitrail.tools.code_reloading.edit import Edit
from vitrail.tools.code_reloading.syntax import Function, counterparts, functions_by_code, shape
from vitrail.tools.code_reloading.values import called_in, is_live, variables_in


class ScriptSource(NamedTuple):
    tree: ast.Module
    codes: dict[Function, CodeType]
    owners: dict[ast.AST, list[str]]  # for what is defined outside any function, the classes around it
    earlier: dict[ast.Module, dict[ast.AST, Any]]  # the counterparts of each older version's functions


class Definition(NamedTuple):
    """A function as one version of a file has it."""

    script: "Script"
    tree: ast.Module
    node: Function
    name: str

    @property
    def newest(self) -> Function | None:
        source = self.script.source
        if self.tree not in source.earlier:
            source.earlier[self.tree] = counterparts(self.tree, source.tree)
        found: Function | None = source.earlier[self.tree].get(self.node)
        return found

    @property
    def is_edited(self) -> bool:
        """In what it does itself, and not in the functions that it makes."""
        if (new := self.newest) is None:
            return ast.dump(self.node) not in map(ast.dump, self.script.source.codes)
        return shape([self.node.args, self.node.body]) != shape([new.args, new.body])


class Script:
    def __init__(self, path: Path, names: dict[str, Any], others: dict[int, "Script"]) -> None:
        self.path, self.names, self._others = path, names, others
        # Equal code may come from several versions, so it goes by identity. Only what Python itself
        # compiled, as it imported the file, has to be known by its value.
        self._compiled: dict[int, tuple[CodeType, Definition]] = {}
        self.source = self._read()  # the newest that could be read
        self._imported = dict(self._compiled.values())
        self.running = self.source.tree.body  # the statements that are in effect
        self.waiting: list[str] = []  # those that are not

    def read_again(self, edit: Edit) -> None:
        source = self._read()
        if not source.tree.body and self.source.tree.body:
            raise VitrailError(f"{self.path.name} is empty.")
        edit.set(self, "source", source)

    def run(self, statement: ast.stmt) -> dict[str, Any]:
        """Gives what it defines, and leaves the module as it is."""
        made: dict[str, Any] = {}
        exec(self._compile(ast.Module([statement], []), self.source.tree), self.names, made)
        return {name: value for name, value in made.items() if not name.startswith("__annotat")}

    def reached_from(self, code: Any) -> set[Definition]:
        """The game's functions that this code calls by name, and those that they do."""
        found: set[Definition] = set()
        waiting = [(self, code)]
        while waiting:
            script, body = waiting.pop()
            for each in set(map(self.definition_of, called_in(body, script.names))) - found:
                if each is not None:
                    found.add(each)
                    waiting.append((each.script, each.node.body))
        return found

    def definition(self, code: CodeType) -> Definition | None:
        return self._compiled[id(code)][1] if id(code) in self._compiled else self._imported.get(code)

    def definition_of(self, function: Any) -> Definition | None:
        is_wrapped = inspect.isroutine(function) or isinstance(function, staticmethod | classmethod)
        if is_wrapped:
            function = inspect.unwrap(getattr(function, "__func__", function))
        script = self._others.get(id(function.__globals__)) if type(function) is FunctionType else None
        return None if script is None else script.definition(function.__code__)

    def is_harmless(self, code: Any) -> bool:
        """Whether it can be run without touching the game, as far as its names show."""
        bodies = [(code, self), *((each.node.body, each.script) for each in self.reached_from(code))]
        return not any(is_live(each) for body, script in bodies for each in variables_in(body, script.names))

    def _read(self) -> ScriptSource:
        tree = ast.parse(self.path.read_bytes(), str(self.path))
        codes = {node: code for code, node in functions_by_code(tree, self._compile(tree, tree))}
        return ScriptSource(tree, codes, dict(_owners(tree.body, [])), {})

    def _compile(self, part: ast.Module, tree: ast.Module) -> CodeType:
        is_lazy = part is not tree and self.names.get("annotations") is __future__.annotations
        flags = __future__.annotations.compiler_flag if is_lazy else 0
        code: CodeType = compile(part, str(self.path), "exec", flags, dont_inherit=True)
        for own, node in functions_by_code(part, code):
            self._compiled[id(own)] = own, Definition(self, tree, node, own.co_qualname)
        return code


def _owners(body: list[ast.stmt], classes: list[str]) -> Iterator[tuple[ast.AST, list[str]]]:
    for each in body:
        if isinstance(each, ast.ClassDef):
            yield from _owners(each.body, [*classes, each.name])
        elif isinstance(each, Function):
            yield each, classes
