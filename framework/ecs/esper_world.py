"""esper as a front on the storage. No other module knows esper.

esper keeps one current world in its module's globals, which no two threads can share, and tells nobody of a
change. So each world here has its own copy of those globals, and of esper's functions over them. In a World's
copy the dictionaries are the storage's, and the few functions that change them are ours. Queries, processors
and events are esper's own code. This relies on the names of its globals, which is why esper is pinned.
"""

import itertools
import sys
import threading
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import esper
from esper import Processor as Processor

from vitrail.framework.ecs.block import Draft
from vitrail.framework.ecs.columnar import Columnar
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.errors import ArgumentError
from vitrail.framework.reflection.registry import Transient

_serials = itertools.count(1)
_worlds: dict[str, "EsperWorld"] = {}
_pristine = dict(vars(esper))
_functions = {name: (f.__code__, f.__defaults__) for name, f in _pristine.items() if type(f) is FunctionType}


class _Current(threading.local):
    world: "EsperWorld"  # a thread that has chosen none reads the class's, which is the last that any chose


_current = _Current()


class EsperWorld(Transient):
    """What `esper.switch_world` names. `earlier` has the contents of worlds that esper made by itself."""

    def __init__(self, name: str, earlier: dict[str, Any] | None = None) -> None:
        self.name = name
        self.globals: dict[str, Any] = dict(_pristine, _context_map=dict(earlier or {}), _current_world=None)
        for each, (code, defaults) in _functions.items():
            self.globals[each] = FunctionType(code, self.globals, each, defaults)
        self.globals["switch_world"](name)  # which fills the globals
        self.globals.update(switch_world=_switch_world, list_worlds=_list_worlds, delete_world=_delete_world)
        _worlds[name] = self

    def activate(self) -> None:
        """Make this thread's bare esper calls act on this world."""
        _current.world = self
        if _Current.world is not self:
            _Current.world = self

    def retire(self) -> None:
        """Keep no component alive. The calls of any thread that had it go to esper's default world."""
        _worlds.pop(self.name, None)
        self.globals = _named("default").globals


def esper_world_for(storage: Storage) -> EsperWorld:
    """It becomes the current one."""
    world, database, changes = EsperWorld(f"vitrail-{next(_serials)}"), storage.database, _Changes(storage)
    world.globals.update(
        {name: getattr(changes, name) for name in vars(_Changes) if name[0] != "_"},
        _entities=database.entities,
        _components=database.holders,
        _dead_entities=database.dying,
        _get_component_cache=database.answers,
        _get_components_cache=database.answers,
    )
    world.activate()
    return world


class _Changes:
    """esper's functions that change a world, with its parameters and its KeyErrors.

    In esper a component outlives its entity, so a handle that these take away keeps its values.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage, self._database = storage, storage.database
        self._offers: dict[int, int] = {}  # by a handle's id, the entity that waits for it

    def create_entity(self, *components: Any) -> int:
        entity = self._storage.spawn({})
        for component in components:
            self.add_component(entity, component)
        return entity

    def add_component(self, entity: int, component_instance: Any, type_alias: type | None = None) -> None:
        storage, entity = self._storage, int(entity)
        kind, held = type_alias or type(component_instance), self._database.entities[entity]
        if kind in held and held[kind] is component_instance:
            return
        if isinstance(held.get(kind), Columnar):
            self.remove_component(entity, kind)
        if _refusal(kind, component_instance) is None:
            storage.add(entity, kind, component_instance)
        else:
            # To move or swap handles, a game may give one to its next entity before taking it from its last.
            self._offers[id(component_instance)] = entity
            storage.postponed.append(partial(self._insist, entity, kind, component_instance))

    def _insist(self, entity: int, kind: type, component: Any) -> None:
        if self._offers.pop(id(component), None) and entity in self._storage:
            if (why := _refusal(kind, component)) is not None:
                raise ArgumentError(f"esper cannot give this {kind.__name__} to entity {entity}: {why}")
            self.add_component(entity, component, kind)

    def remove_component(self, entity: int, component_type: type) -> Any:
        component = self._storage.remove(int(entity), component_type)
        if (heir := self._offers.pop(id(component), 0)) in self._storage:
            self.add_component(heir, component)
        return component

    def try_remove_component(self, entity: int, component_type: type) -> Any:
        is_held = component_type in self._storage.components(entity)
        return self.remove_component(entity, component_type) if is_held else None

    def delete_entity(self, entity: int, immediate: bool = False) -> None:
        storage, dying, entity = self._storage, self._database.dying, int(entity)
        if not immediate:
            dying.add(entity)
            return
        for kind in list(self._database.entities[entity]):
            self.remove_component(entity, kind)
        # esper knows of no children, so a loop that deletes all that it finds must still find them.
        if descendants := storage.hierarchy.family(entity)[1:]:
            for child in list(storage.hierarchy.children[entity]):
                storage.link(child, None)
            dying.update(descendants)
            storage.postponed.append(lambda: storage.delete(filter(dying.__contains__, descendants)))
        storage.delete([entity])

    def clear_dead_entities(self) -> None:
        if self._database.dying:
            self._storage.delete(self._database.dying)

    def clear_database(self) -> None:
        self._offers.clear()
        self._storage.delete([*self._database.entities, *self._database.dying])
        self._database.next_id = 1


def _refusal(kind: type, component: Any) -> str | None:
    """Why no entity can be given this component now."""
    if kind is not type(component) and (isinstance(component, Columnar) or issubclass(kind, Columnar)):
        return "a Columnar cannot have a type alias, or be one."
    if not isinstance(component, Columnar):
        return None
    if (owner := component.storage_place.locate()) is not None:
        return f"it belongs to entity {owner[1]}. Give each entity its own."
    return None if isinstance(component.storage_place, Draft) else "its own entity is gone. Make a new one."


def _named(name: str) -> EsperWorld:
    return _worlds.get(name) or EsperWorld(name)


def _switch_world(name: str) -> None:
    _named(name).activate()


def _list_worlds() -> list[str]:
    return list(_worlds)


def _delete_world(name: str) -> None:
    if name == esper.current_world:
        raise PermissionError("The active World context cannot be deleted.")
    del _worlds[name]


class _Module(ModuleType):
    """Gives esper's public variables from the thread's own world."""

    current_world = property(lambda _: _current.world.globals["current_world"])
    event_registry = property(lambda _: _current.world.globals["event_registry"])
    process_times = property(lambda _: _current.world.globals["process_times"])


def _take_over() -> None:
    """Make each of esper's functions call the one of that name in the thread's own world.

    Its code is swapped, and not the function, which a game may hold already by `from esper import ...`.
    """

    def forward(*args: Any, **kwargs: Any) -> Any:
        return _vitrail_.world.globals["NAME"](*args, **kwargs)  # type: ignore[name-defined]  # noqa: F821

    esper.switch_world(esper.current_world)  # which brings esper's record of that world up to date
    for name in esper.list_worlds():
        EsperWorld(name, _pristine["_context_map"])
    _Current.world, vars(esper)["_vitrail_"] = _worlds[esper.current_world], _current
    for name in (each for each in _functions if each[0] != "_"):
        constants = tuple(name if each == "NAME" else each for each in forward.__code__.co_consts)
        function = _pristine[name]
        function.__wrapped__ = _Current.world.globals[name]  # whose parameters help() then shows
        function.__code__ = forward.__code__.replace(co_consts=constants, co_name=name)
    sys.modules["esper"].__class__ = _Module


_take_over()
