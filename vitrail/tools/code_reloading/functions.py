"""Gives the functions that exist their newest code."""

import ast
import functools
from types import FunctionType
from typing import Any

from vitrail.tools.code_reloading.edit import Edit
from vitrail.tools.code_reloading.script import Definition, Script
from vitrail.tools.code_reloading.syntax import bound_names, shape
from vitrail.tools.code_reloading.values import variables_in


def renew(function: FunctionType, script: Script, edit: Edit) -> str | None:
    """Gives the reason if it has to keep code that the file does not have any more."""
    source, code = script.source, function.__code__
    if (old := script.definition(code)) is None:
        # A generated function, as a dataclass's methods are, has no name in the file.
        is_written = any(each.co_qualname == code.co_qualname for each in source.codes.values())
        return f"{code.co_qualname}, which was edited as the game started" if is_written else None
    if (new := old.newest) is None or new not in source.codes:
        is_dropped = old.name.isidentifier() and old.name not in bound_names(source.tree.body)
        is_kept = ast.dump(old.node) in map(ast.dump, source.codes)
        return None if is_dropped or is_kept else f"{_title(old)}, which the game still holds as it was"
    if source.codes[new].co_freevars != code.co_freevars:
        return f"{_title(old)}, which uses other variables from around it"
    has_new_arguments = shape(old.node.args) != shape(new.args)
    if has_new_arguments or not edit.replaced.keys().isdisjoint(variables_in(new.args, script.names)):
        if new not in source.owners or not script.is_harmless(new.args):
            return f"{_title(old)}, whose defaults have already been worked out"
        _take_defaults(function, new.args, source.owners[new], script, edit)
    edit.set(function, "__code__", source.codes[new])
    return None


def _title(definition: Definition) -> str:
    outer, _, name = definition.name.rpartition(".<locals>.")
    return ("a lambda" if name == "<lambda>" else name) + f" in {outer}" * bool(outer)


def _take_defaults(
    function: FunctionType, arguments: ast.arguments, classes: list[str], script: Script, edit: Edit
) -> None:
    scopes: Any = functools.reduce(lambda scope, name: vars(scope[name]), classes, script.names)

    def value(node: ast.expr) -> Any:
        return eval(compile(ast.Expression(node), str(script.path), "eval"), script.names, scopes)

    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    edit.set(function, "__defaults__", tuple(map(value, arguments.defaults)) or None)
    edit.set(function, "__kwdefaults__", {each.arg: value(node) for each, node in keywords if node} or None)
