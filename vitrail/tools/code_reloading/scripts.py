"""The imported files under a game's folder, and what of them has run and will not run again."""

import ast
import contextlib
import functools
import gc
import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import AsyncGeneratorType, CodeType, CoroutineType, FrameType, FunctionType, GeneratorType
from typing import Any

from vitrail.tools.code_reloading.edit import Edit
from vitrail.tools.code_reloading.functions import renew
from vitrail.tools.code_reloading.script import Definition, Script
from vitrail.tools.code_reloading.statements import Statements
from vitrail.tools.code_reloading.syntax import evaluated, is_inert
from vitrail.tools.code_reloading.values import Variable, is_same, variables_in

_FRAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}
_CACHED: Any = type(functools.cache(print))
_MOST_ROUNDS = 100  # constants may be made from one another in a circle


class Scripts:
    """It is made with the App. Whatever is called from then until `end_setup` has set the game up.

    A profiler notes those calls, since `build` is only a custom, and it may call anything.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._module_count = folder.resolve(), 0
        self._found: dict[int, Script] = {}  # by the id of the module's globals
        self._ran: set[Definition] = set()
        self._calls: dict[int, tuple[CodeType, dict[str, Any]]] = {}
        # What a statement or a function of the set-up read from a variable that has been replaced since.
        self._used: dict[tuple[Script, Any, Variable], Any] = {}
        for each in self._definitions(_stack()):
            self._ran |= {each, *each.script.reached_from(each.node.body)}
        if sys.getprofile() is None:
            sys.setprofile(self._note_call)

    def end_setup(self) -> None:
        if sys.getprofile() == self._note_call:
            sys.setprofile(None)
            self._ran.update(self._definitions(self._calls.values()))
            self._calls.clear()

    def _note_call(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            self._calls[id(frame.f_code)] = frame.f_code, frame.f_globals

    def current(self) -> list[Script]:
        if self._module_count != len(sys.modules):
            self._module_count, new = len(sys.modules), []
            for names in (getattr(each, "__dict__", {}) for each in list(sys.modules.values())):
                path = Path(str(names.get("__file__")))
                is_source = path.suffix == ".py" and "-packages" not in str(path)
                if is_source and id(names) not in self._found and path.resolve().is_relative_to(self._folder):
                    with contextlib.suppress(OSError, SyntaxError, ValueError):
                        new.append(self._found.setdefault(id(names), Script(path, names, self._found)))
            for script in new:
                self._ran |= script.reached_from(script.running)
        return list(self._found.values())

    def reload(self, script: Script, entered: Iterable[Any]) -> tuple[Edit, list[str]]:
        """Gives all that waits for a restart, in any file. If it raises, nothing has changed.

        `entered` are functions that have made what is now in the world, as that of a state has.
        """
        edit, scripts = Edit(), self.current()
        gc.collect()
        objects = gc.get_objects()
        try:
            unfinished = set(self._unfinished(objects, script, entered))
            before = {each: {*evaluated(each.running)} for each in scripts}
            script.read_again(edit)
            self._run_statements(script, edit)
            waiting = [
                (owner, reason)
                for each in objects
                if type(each) is FunctionType and (owner := self._found.get(id(each.__globals__)))
                if (reason := renew(each, owner, edit))
            ]
            self._note_uses(self._ran | unfinished, before, edit)
            waiting = [*self._waiting(self._ran | unfinished), *waiting]
        except BaseException:
            edit.undo()
            raise
        listed = (words + f" ({each.path.name})" * (each is not script) for each, words in waiting)
        return edit, list(dict.fromkeys(listed))

    def _run_statements(self, edited: Script, edit: Edit) -> None:
        scripts = [edited]
        for _ in range(_MOST_ROUNDS):
            changed, edit.fresh = edit.fresh, set()
            for script in scripts:
                (statements := Statements(script, edit, changed)).update()
                edit.set(self, "_ran", self._ran | statements.called)
            if not edit.fresh:
                return
            scripts = list(self._found.values())

    def _unfinished(self, objects: list[Any], script: Script, entered: Iterable[Any]) -> Iterator[Definition]:
        """Functions that are under way, and those that have left an instance or a cached result."""
        frames = (getattr(each, _FRAMES[type(each)]) for each in objects if type(each) in _FRAMES)
        yield from self._definitions([*_stack(), *((each.f_code, each.f_globals) for each in frames if each)])
        kinds = {base for kind in set(map(type, objects)) for base in kind.__mro__}
        makers = [vars(kind).get(name) for kind in kinds for name in ("__init__", "__post_init__")]
        makers += [each.func for each in objects if type(each) is functools.cached_property]
        makers += [each for each in objects if type(each) is _CACHED and each.cache_info().currsize]
        for each in filter(None, map(script.definition_of, [*entered, *makers])):
            yield from (each, *each.script.reached_from(each.node.body))

    def _definitions(self, codes: Iterable[tuple[CodeType, dict[str, Any]]]) -> list[Definition]:
        self.current()
        found = (self._found[id(names)].definition(code) for code, names in codes if id(names) in self._found)
        return list(filter(None, found))

    def _note_uses(self, ran: set[Definition], before: dict[Script, set[Any]], edit: Edit) -> None:
        readers: list[tuple[Script, Any, Any]] = [(each.script, each, each.node.body) for each in ran]
        for script in before:
            readers += [(script, each, each) for each in _done_once(script.running) if each in before[script]]
        used = {}
        for script, reader, code in readers:
            for variable in variables_in(code, script.names):
                if (key := (script, reader, variable)) in self._used:
                    used[key] = self._used[key]
                elif variable in edit.replaced:
                    used[key] = edit.replaced[variable]
        edit.set(self, "_used", used)

    def _waiting(self, ran: set[Definition]) -> Iterator[tuple[Script, str]]:
        for script in self._found.values():
            yield from ((script, each) for each in script.waiting)
        for each in sorted(ran, key=lambda each: each.name):
            if each.is_edited:
                yield each.script, f"{each.name}, which has already run"
        for (script, reader, variable), value in self._used.items():
            if not is_same(value, variable.value):
                is_named = isinstance(reader, Definition)
                name = reader.name if is_named else f"`{ast.unparse(reader).splitlines()[0][:40]}`"
                yield script, f"{name}, which has already used {variable.name}"


def _stack() -> list[tuple[CodeType, dict[str, Any]]]:
    return [(frame.f_code, frame.f_globals) for frame, _ in traceback.walk_stack(inspect.currentframe())]


def _done_once(body: list[Any]) -> Iterator[Any]:
    """The statements of a module and its classes, and the decorators of its functions."""
    for each in body:
        if isinstance(each, ast.ClassDef):
            yield from (*each.decorator_list, *each.bases, *_done_once(each.body))
        elif isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from each.decorator_list
        elif not is_inert(each):
            yield each
