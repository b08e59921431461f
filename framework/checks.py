"""Validation of arguments, so that a mistake raises at the line that made it."""

import functools
import inspect
import math
import operator
import reprlib
import types
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.errors import ArgumentError, UnknownAttributeError, suggest

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def refuse(name: str, expected: str, value: object) -> NoReturn:
    shown = f"an array of shape {value.shape}" if isinstance(value, np.ndarray) and value.size > 4 else None
    raise ArgumentError(f"{name} must be {expected}, not {shown or reprlib.repr(value)}.") from None


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`."""
    try:
        if math.isfinite(value) and low <= value <= high:
            return float(value)
    except TypeError:
        pass
    refuse(name, "a finite number" + span(low, high), value)


def positive(name: str, value: Any) -> float:
    result = number(name, value)
    if result <= 0:
        refuse(name, "above 0", value)
    return result


def integer(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    try:
        if low <= operator.index(value) <= high:
            return int(value)
    except TypeError:
        pass
    refuse(name, "a whole number" + span(low, high), value)


def span(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low:g} to {high:g}" if low > -math.inf else f" of at most {high:g}"
    return f" of at least {low:g}" if low > -math.inf else ""


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        refuse(name, "True or False", value)
    return bool(value)


def numbers(name: str, value: Any, *counts: int) -> tuple[float, ...]:
    """A flat sequence of finite numbers, of one of the given lengths."""
    try:
        if len(value) in counts and all(map(math.isfinite, value)):
            return tuple(map(float, value))
    except TypeError:
        pass
    refuse(name, f"{' or '.join(map(str, counts))} finite numbers", value)


def one_or_each(name: str, value: Any, count: int) -> tuple[float, ...]:
    """`count` finite numbers, for which a single one may stand."""
    return numbers(name, value, count) if hasattr(value, "__len__") else (number(name, value),) * count


def array(name: str, value: Any) -> NDArray[Any]:
    """`value` as an array of numbers; not a copy."""
    try:
        result = np.asarray(value)
    except ValueError:
        refuse(name, "an array whose rows are equally long", value)
    if result.dtype.kind not in "biuf":
        refuse(name, "an array of numbers", value)
    return result


def points(name: str, value: Any) -> NDArray[Any]:
    """One point or many, as an array of shape (count, 3)."""
    rows = np.atleast_2d(array(name, value))
    if rows.shape[1:] != (3,) or not np.isfinite(rows).all():
        refuse(name, "a finite point, or an array of shape (count, 3)", value)
    return rows


def pixel_size(name: str, value: Any) -> tuple[int, int]:
    """A width and a height, up to the 16,384 that OpenGL 4.1 promises."""
    try:
        width, height = value
    except (TypeError, ValueError):
        refuse(name, "(width, height) in pixels", value)
    return integer(f"{name} width", width, 1, 16384), integer(f"{name} height", height, 1, 16384)


def option(name: str, value: T, valid: Any) -> T:
    """One of `valid`, which is a `Literal` type or a collection."""
    choices = tuple(get_args(valid) or valid)
    if not isinstance(value, str | int) or value not in choices:
        raise ArgumentError(f"{name} cannot be {value!r}. {suggest(value, choices)}")
    return value


def instance(name: str, value: T, kind: Any) -> T:
    if not isinstance(value, kind):
        refuse(name, f"a{'n' * (kind.__name__[0] in 'AEIO')} {kind.__name__}", value)
    return value


def function(name: str, value: T, *parameters: str, and_keywords: bool = False) -> T:
    """Something that can be called with as many arguments as are named, and perhaps with more by keyword."""
    if inspect.isgeneratorfunction(value) or inspect.iscoroutinefunction(value):
        raise ArgumentError(f"{name} cannot yield or be async. Give a generator to world.tasks.start().")
    plain: object = value
    if isinstance(plain, types.FunctionType) and not vars(plain):  # a wrapper's attributes may say otherwise
        code = plain.__code__
        if code.co_argcount == len(parameters) and not code.co_kwonlyargcount:
            return value  # the usual case, in a small part of the time that a signature takes
    try:
        signature = inspect.signature(value)  # type: ignore[arg-type]
        # A function that takes `dt` is a system in the wrong place.
        is_open = and_keywords and "dt" not in signature.parameters
        (signature.bind_partial if is_open else signature.bind)(*parameters)
    except TypeError:
        refuse(name, f"a function that takes ({', '.join(parameters)})", value)
    except ValueError:  # some built-ins do not say what they take
        pass
    return value


def known_keywords(owner: str, given: Collection[str], valid: Collection[str]) -> None:
    for name in given:
        if name not in valid:
            raise ArgumentError(f"{owner} has no keyword {name!r}. {suggest(name, valid)}") from None


def keywords(function: F) -> F:
    """Make a misspelt keyword list the valid ones, which Python's own TypeError does not.

    A method's errors name the class of the object in hand, and not the base class that defines it.
    """

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            parameters = list(inspect.signature(function).parameters.values())
            called = defined = function.__qualname__
            if args and parameters and parameters[0].name == "self":
                called = f"{type(args[0]).__name__}.{function.__name__}"
            valid = [
                p.name for p in parameters if p.kind != p.VAR_POSITIONAL and p.name not in ("self", "cls")
            ]
            known_keywords(called.removesuffix(".__init__") + "()", kwargs, valid)
            if str(error).startswith(f"{defined}()"):  # Python's own, about too few or too many arguments
                error.args = (called + str(error).removeprefix(defined),)
            raise

    return cast(F, checked)


def unknown_attribute(owner: object, name: str) -> UnknownAttributeError:
    kind: type = type(owner)
    return UnknownAttributeError(_why_unknown(kind, name))


@functools.lru_cache(256)  # `hasattr` comes here too, perhaps in every frame
def _why_unknown(owner: type, name: str) -> str:
    members = [each for each in dir(owner) if not each.startswith("_")]
    if name in members:
        return f"{owner.__name__} cannot be given a new {name!r}. It is read-only."
    valid = [each for each in members if each not in internal_members(owner)]
    return f"{owner.__name__} has no attribute {name!r}. {suggest(name, valid)}"


@functools.cache
def internal_members(kind: type) -> frozenset[str]:
    """The members that a public class shares with the rest of Vitrail alone, as its `_internal` names them.

    They have no underscore, since other modules use them. Games are not promised them, so the reference,
    the inspector and the suggestions in errors leave them out.
    """
    return frozenset(name for base in kind.__mro__ for name in vars(base).get("_internal", "").split())


class Strict:
    """A base for classes with `__slots__`: a misspelt attribute raises and lists the valid ones."""

    __slots__ = ()

    if not TYPE_CHECKING:  # or type checkers would accept any name

        def __getattr__(self, name):
            # numpy and copy probe for special names all the time, and nobody reads those messages.
            raise AttributeError(name) if name.startswith("_") else unknown_attribute(self, name)

        def __setattr__(self, name, value):
            try:
                object.__setattr__(self, name, value)
            except UnknownAttributeError:
                raise
            except AttributeError:
                raise unknown_attribute(self, name) from None


class Guarded(Strict):
    """A Strict class whose internal and annotated attributes only it can change, by `_set`.

    They are plain slots, since the renderer reads them for every draw, and a property would cost a call.
    """

    __slots__ = ()
    _guarded: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        if "_internal" in vars(cls):  # which a game's subclass lacks, so its own attributes stay free
            annotated = (name for name in inspect.get_annotations(cls) if name[0] != "_")
            cls._guarded = cls._guarded.union(annotated, vars(cls)["_internal"].split())

    def _set(self, **values: Any) -> Self:
        for name, value in values.items():
            object.__setattr__(self, name, value)
        return self

    def __setstate__(self, state: Any) -> None:
        """For `copy` and `pickle`, which would otherwise assign each slot."""
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        self._set(**attributes or {}, **slots)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name in self._guarded:
                raise unknown_attribute(self, name)
            super().__setattr__(name, value)
