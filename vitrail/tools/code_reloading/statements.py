"""Runs those of a file's new and changed statements that can be run rightly, and lists the rest."""

import ast
import copy
import sys
from collections import Counter
from importlib.util import resolve_name
from typing import Any

from vitrail.tools.code_reloading.edit import Edit
from vitrail.tools.code_reloading.script import Definition, Script
from vitrail.tools.code_reloading.syntax import Named, altered_names, bound_names, evaluated, head, is_inert
from vitrail.tools.code_reloading.values import Variable, is_data, is_same, variables_in

_Import = ast.Import | ast.ImportFrom
_Assignment = ast.Assign | ast.AnnAssign
_PLAIN_DECORATORS = "classmethod", "property", "staticmethod"


class Statements:
    """One pass over a file. `changed` are the variables that have just been given new values."""

    def __init__(self, script: Script, edit: Edit, changed: set[Variable]) -> None:
        self._script, self._edit, self._changed = script, edit, changed
        self._waiting: list[int] = []
        self._gone: list[int] = []
        self.called: set[Definition] = set()  # by the statements that it has run
        versions = script.running, script.source.tree.body
        self._counts = Counter(bound_names(versions[0])) | Counter(bound_names(versions[1]))
        self._altered = altered_names(versions[0]) | altered_names(versions[1])

    def update(self) -> None:
        script = self._script
        self._follow_imports()
        self._edit.set(script, "running", self._update(script.source.tree.body, script.running, None))
        waiting = [f"line {each}" for each in sorted(set(self._waiting))]
        self._edit.set(script, "waiting", waiting or [f"what was line {each}" for each in self._gone])

    def _update(self, body: list[ast.stmt], running: list[ast.stmt], owner: Any) -> list[ast.stmt]:
        """For the module, or the class `owner`. Gives the statements that are then in effect."""
        running = [each for each in _split_imports(running) if not is_inert(each)]
        body = [each for each in _split_imports(body) if not is_inert(each)]
        places: dict[Any, list[int]] = {}
        for place, each in enumerate(running):
            places.setdefault(head(each), []).append(place)
        kept = {new: found.pop(0) for new in body if (found := places.get(head(new)))}
        left = {place: running[place] for found in places.values() for place in found}
        latest = -1
        for new in body:
            if new in kept:
                running[kept[new]] = self._keep(running[kept[new]], new, owner)
                if not self._stands_alone(new, owner):
                    self._waiting += [new.lineno] * (kept[new] < latest)
                    latest = max(latest, kept[new])
                continue
            names = bound_names(new)
            was = next((place for place, each in left.items() if names and bound_names(each) == names), None)
            old = None if was is None else left.pop(was)
            if not (self._add_method(new, owner) if owner else self._run(old, new)):
                self._waiting.append(new.lineno)
            elif was is None:
                running.append(new)
            else:
                running[was] = new
        self._gone += [each.lineno for each in left.values() if owner or not self._stands_alone(each, owner)]
        return running

    def _keep(self, old: ast.stmt, new: ast.stmt, owner: Any) -> ast.stmt:
        if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
            kind = (vars(owner) if owner else self._script.names).get(new.name)
            old = copy.copy(old)
            old.body = self._update(new.body, old.body, kind if isinstance(kind, type) else object)
        elif not owner and isinstance(new, _Assignment):
            reads = set(variables_in(new, self._script.names))
            if not reads.isdisjoint(self._changed | self._edit.fresh) and self._run(old, new):
                return copy.copy(new)  # another object, by which Scripts knows that it has run again
        return old

    def _stands_alone(self, statement: ast.stmt, owner: Any) -> bool:
        """Whether it only gives names, so that neither its place nor its removal matters."""
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            return bool(owner) or not statement.decorator_list
        if owner or isinstance(statement, _Import):
            return not owner
        return self._is_definition(statement) and self._script.is_harmless(statement)

    def _is_definition(self, statement: ast.stmt) -> bool:
        """Whether it is the only one that gives its names their values."""
        if not isinstance(statement, Named | _Assignment):
            return False
        nodes = evaluated(statement, enters_classes=False)
        parts = (each for each in nodes if isinstance(each, ast.Attribute | ast.Subscript))
        alters = any(isinstance(each.ctx, ast.Store) for each in parts)
        return not alters and all(self._counts[name] == 1 for name in bound_names(statement))

    def _run(self, old: ast.stmt | None, new: ast.stmt) -> bool:
        """False if it cannot take effect."""
        script, names = self._script, bound_names(new)
        is_new = script.names.keys().isdisjoint(names)
        if isinstance(new, _Import):
            is_whole_module = isinstance(new, ast.Import) and new.names[0].asname is None
            if not (is_new or is_whole_module or (isinstance(old, _Import) and self._counts[names[0]] == 1)):
                return False
        else:
            if not (self._is_definition(new) and script.is_harmless(new)):
                return False
            if not (is_new or (isinstance(new, _Assignment) and self._is_untouched_constant(old, names))):
                return False
        self.called |= script.reached_from(new)
        for name, value in script.run(new).items():
            if names != ["*"] or not self._counts[name]:
                self._edit.define(Variable.of(script.names, name), value)
        return True

    def _is_untouched_constant(self, old: ast.stmt | None, names: list[str]) -> bool:
        """Whether it still has the value that its line gave it. If not, the game has put something there."""
        script = self._script
        is_constant = all(map(str.isupper, names)) and self._altered.isdisjoint(names)
        if not (is_constant and isinstance(old, _Assignment)):
            return False
        if not (all(is_data(script.names.get(name)) for name in names) and script.is_harmless(old)):
            return False
        with self._edit.as_before():
            try:
                then = script.run(old)
            except Exception:  # as when the file that it loaded has gone
                return False
            return all(
                is_same(script.names.get(name), then.get(name), assets_are_alike=True) for name in names
            )

    def _add_method(self, new: ast.stmt, owner: Any) -> bool:
        """A special method is left out, since a dataclass reads those as the class is made."""
        if not isinstance(new, ast.FunctionDef | ast.AsyncFunctionDef) or owner is object:
            return False
        is_plain = all(ast.unparse(each) in _PLAIN_DECORATORS for each in new.decorator_list)
        if not is_plain or new.name.startswith("__") or new.name in vars(owner):
            return False
        # It is made inside a class of the same name, so that `super()` and private names work in it.
        shell: Any = ast.parse(f"class {owner.__name__}: pass").body[0]
        shell.body = [new]
        method = vars(self._script.run(shell)[shell.name])[new.name]
        function = getattr(method, "fget", None) or getattr(method, "__func__", method)
        for cell in function.__closure__ or ():
            cell.cell_contents = owner
        self._edit.set(owner, new.name, method)
        return True

    def _follow_imports(self) -> None:
        """A constant also changes in the modules that took it with `from ... import`."""
        names = self._script.names
        for each in evaluated(self._script.running, enters_classes=False):
            if isinstance(each, ast.ImportFrom) and (not each.level or names.get("__package__")):
                module = resolve_name("." * each.level + (each.module or ""), names.get("__package__"))
                for variable in self._changed:
                    if variable.module == module and module in sys.modules:
                        self._follow(variable, each.names)

    def _follow(self, variable: Variable, aliases: list[ast.alias]) -> None:
        replaced = self._edit.replaced
        for alias in (each for each in aliases if each.name in (variable.name, "*")):
            own = Variable.of(self._script.names, alias.asname or variable.name)
            is_shadowed = self._counts[own.name] > (alias.name != "*")
            if not is_shadowed and replaced.get(own, own.value) is replaced[variable]:
                self._edit.define(own, variable.value)


def _split_imports(body: list[ast.stmt]) -> list[ast.stmt]:
    """One for each name, so that adding a name does not fetch the others again."""
    split: list[ast.stmt] = []
    for each in body:
        if isinstance(each, _Import):
            for alias in each.names:
                split.append(single := copy.copy(each))
                single.names = [alias]
        else:
            split.append(each)
    return split
