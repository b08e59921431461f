"""The kinds of field that a columnar component can have, and how each is checked and stored."""

import copy
import math
from array import array
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    Self,
    TypeAlias,
    TypeVar,
    get_args,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from vitrail.framework import checks
from vitrail.framework.ecs.ids import EntityId, is_id, is_id_array
from vitrail.framework.ecs.ticks import next_tick
from vitrail.framework.errors import ArgumentError
from vitrail.framework.math.color import Color, ColorLike, parse_color
from vitrail.framework.math.quat import Quat, product
from vitrail.framework.math.vec3 import Vec3, VectorLike, vector
from vitrail.framework.reflection.fields import Range
from vitrail.framework.reflection.registry import Transient, describe

Out = TypeVar("Out")
In = TypeVar("In")
# An entity's id. As a field's annotation, it makes a saved scene keep the reference.
Entity: TypeAlias = Annotated[int, "entity"]

_FLOAT32_MAX = float(np.finfo(np.float32).max)
_SURELY_FITS = 1e76  # as a squared length
_new = tuple.__new__


class Field(Generic[Out, In], Transient):
    """One column: it is set from an `In` and read as an `Out`. It is also the handle's descriptor."""

    dtype: ClassVar[Any]
    shape: ClassVar[tuple[int, ...]] = ()
    order: ClassVar[Literal["C", "F"]] = "F"  # all x, then all y, which is what arithmetic is fastest on
    range: Range | None = None

    def __init__(self, default: In) -> None:
        self.name = self.label = "A field"
        self.owner: type = object
        self.default: Any = default
        self.flags: dict[str, Any] = {}

    def of(self, owner: type, name: str) -> Self:
        """A copy for one class, so that a subclass has columns of its own."""
        field = copy.copy(self)
        field.owner, field.name, field.label = owner, name, f"{owner.__name__}.{name}"
        field.default = None if self.default is None else field.parse(self.default)
        return field

    def flagged(self, **flags: Any) -> Self:
        """With `saved`, `summed` or `sent`. In a class with a name, a private column is unsaved otherwise."""
        self.flags = flags
        return self

    def __repr__(self) -> str:
        return self.label

    @overload
    def __get__(self, handle: None, owner: type) -> Self: ...
    @overload
    def __get__(self, handle: object, owner: type) -> Out: ...
    def __get__(self, handle: Any, owner: type) -> Any:
        if handle is None:
            return self
        place = handle.storage_place
        block = place.block
        if block is None:
            return self.as_loaded(place.values_for(self)[self.name])
        return self.load(block, place.row)

    def __set__(self, handle: Any, value: In) -> None:
        place = handle.storage_place
        block = place.block
        if block is None:
            place.values_for(self)[self.name] = self.parse(value)
        else:
            block.columns[self][place.row] = self.parse(value)
            ticks = block.ticks[self]
            ticks.latest = (ticks.rows or ticks.allocate())[place.row] = next_tick()

    def stored(self, handle: Any) -> Any:
        """A handle's value exactly as it is kept, where reading a rotation would scale it to length 1."""
        place = handle.storage_place
        if not self.shape:
            return self.__get__(handle, object)
        if place.block is None:
            return np.array(place.values_for(self)[self.name], self.dtype)
        return place.block.columns[self][place.row]

    def as_loaded(self, value: Any) -> Any:
        """What `load` will give for a value that has no row yet, so that gaining one changes nothing."""
        return value

    def load(self, block: Any, row: int) -> Out:
        """One row of the column as an immutable value."""
        value: Out = block.columns[self].item(row)
        return value

    def parse(self, value: Any) -> Out:
        """One entity's value, validated."""
        raise NotImplementedError

    def parse_many(self, values: Any) -> NDArray[Any]:
        """One value for all, of `shape`, or a value for each entity, with one more axis. Validated."""
        if isinstance(values, str):
            return np.array(self.parse(values), self.dtype)
        given = self._as_array(values)
        if given.ndim <= len(self.shape):
            return np.array(self.parse(given.tolist()), self.dtype)
        if given.shape[1:] != self.shape:
            rows = ", ".join(["count", *map(str, self.shape)])
            checks.refuse(self.label, f"one value, or an array of shape ({rows})", given)
        if given.size and not np.can_cast(given.dtype, self.dtype, "same_kind"):
            self.parse(given.flat[0])
        with np.errstate(over="ignore"):
            result = given.astype(self.dtype, copy=False)
        self.check(result)
        return result

    def _as_array(self, values: Any) -> NDArray[Any]:
        return checks.array(self.label, values)

    def valid(self, column: NDArray[Any]) -> NDArray[np.bool_] | None:
        """Which items may be stored, or None if any may."""
        return None

    def check(self, column: NDArray[Any]) -> None:
        valid = self.valid(column)
        if valid is not None and not valid.all():
            row = int(np.argwhere(~valid)[0, 0])
            raise ArgumentError(f"{self.label} cannot be {column[row].tolist()} (row {row}). {self._rule()}")

    def settle(self, column: NDArray[Any]) -> None:
        """For a column that a game has written in place."""
        self.check(column)

    def parse_for(self, values: Any, count: int, what: str) -> NDArray[Any]:
        """One value for all, or one for each of `count` rows."""
        parsed = self.parse_many(values)
        if parsed.ndim > len(self.shape) and len(parsed) != count:
            checks.refuse(self.label, f"one value, or one for each of the {count} {what}", parsed)
        return np.broadcast_to(parsed, (count, *self.shape))

    def _rule(self) -> str:
        return "Its numbers must be finite; look for a division by zero."


class BoolField(Field[bool, bool]):
    dtype = np.bool_

    def parse(self, value: Any) -> bool:
        return checks.flag(self.label, value)


class _NumberField(Field[Out, Out]):
    def __init__(self, default: Out, low: float = -math.inf, high: float = math.inf) -> None:
        super().__init__(default)
        self.low, self.high = low, high
        self.range = None if (low, high) == (-math.inf, math.inf) else Range(low, high)

    def valid(self, column: NDArray[Any]) -> NDArray[np.bool_]:
        return (column >= self.low) & (column <= self.high)

    def _rule(self) -> str:
        return f"It must be a number{checks.span(self.low, self.high)}."


class IntField(_NumberField[int]):
    dtype = np.int64
    holds_ids = False  # a column cannot mark single numbers, so one that is given an id is saved as ids

    def load(self, block: Any, row: int) -> int:
        value: int = block.columns[self].item(row)
        return EntityId(value) if self.holds_ids and value > 0 else value

    def _as_array(self, values: Any) -> NDArray[Any]:
        first = values[0] if isinstance(values, list | tuple) and values else values
        self._note(first)
        return super()._as_array(values)

    def _note(self, value: Any) -> None:
        if (is_id(value) or is_id_array(value)) and describe(self.owner).name is None:
            self.holds_ids = True

    def parse(self, value: Any) -> int:
        if type(value) is not int:
            self._note(value)
        result = checks.integer(self.label, value, self.low, self.high)
        if result.bit_length() > 63:
            checks.refuse(self.label, "small enough for 64 bits", value)
        return EntityId(result) if self.holds_ids and result > 0 else result


class EntityField(IntField):
    """An entity's id, or 0 for none."""

    holds_ids = True


class FloatField(_NumberField[float]):
    """Stored in double precision, so a value reads back as it was given. Unbounded, it may be infinite."""

    dtype = np.float64

    def parse(self, value: Any) -> float:
        if isinstance(value, float) and self.low <= value <= self.high:
            return float(value)
        return checks.number(self.label, value, self.low, self.high)


class ChoiceField(Field[Out, Out]):
    """One of a `Literal`'s strings. The column holds the strings themselves."""

    dtype = "U12"

    def __init__(self, default: Out, choices: Any) -> None:
        super().__init__(default)
        self.choices = get_args(choices)

    def parse(self, value: Any) -> Out:
        choice: Out = checks.option(self.label, value, self.choices)
        return choice

    def _as_array(self, values: Any) -> NDArray[Any]:
        return np.asarray(values)

    def valid(self, column: NDArray[Any]) -> NDArray[np.bool_]:
        return np.isin(column, self.choices)

    def _rule(self) -> str:
        return f"Valid: {', '.join(self.choices)}."


class PackedField(Field[Out, In]):
    dtype = np.float32

    def as_loaded(self, value: Any) -> Any:
        return _new(type(value), array("f", value))

    def valid(self, column: NDArray[Any]) -> NDArray[np.bool_]:
        finite: NDArray[np.bool_] = np.isfinite(column)
        return finite


class VectorField(PackedField[Out, VectorLike]):
    """Games set these one entity at a time in every frame, so handles go through `Block.cells`."""


class Vec3Field(VectorField[Vec3]):
    shape = (3,)

    def parse(self, value: Any) -> Vec3:
        result = vector(self.label, value)
        if math.hypot(*result) > _FLOAT32_MAX:
            checks.refuse(self.label, "small enough for single precision", value)
        return result

    if not TYPE_CHECKING:  # as in Field, but with no call to `load`, since no field is used more

        def __get__(self, handle, owner):
            if handle is None:
                return self
            place = handle.storage_place
            if (block := place.block) is None:
                return _new(Vec3, array("f", place.values_for(self)[self.name]))
            row, (x, y, z, _) = place.row, block.cells[self]
            return _new(Vec3, (x[row], y[row], z[row]))

    def __set__(self, handle: Any, value: VectorLike) -> None:
        place = handle.storage_place
        if (block := place.block) is None:
            super().__set__(handle, value)
            return
        row, (x, y, z, ticks) = place.row, block.cells[self]
        a, b, c = value if type(value) is Vec3 else self.parse(value)
        x[row], y[row], z[row] = (a, b, c) if a * a + b * b + c * c < _SURELY_FITS else self.parse(value)
        ticks.latest = (ticks.rows or ticks.allocate())[row] = next_tick()


class PositionField(Vec3Field):
    """Very many entities spawned together are given to blocks by where this puts them."""


class QuatField(VectorField[Quat]):
    shape = (4,)

    def parse(self, value: Any) -> Quat:
        if type(value) is Quat:
            return value
        if not hasattr(value, "__len__") or len(value) != 4:
            checks.refuse(self.label, "a Quat, such as Quat.euler(0, 90, 0), or its x, y, z, w", value)
        return Quat(*checks.numbers(self.label, value, 4))

    def as_loaded(self, value: Any) -> Quat:
        x, y, z, w = array("f", value)
        length = math.hypot(x, y, z, w)
        return _new(Quat, (x / length, y / length, z / length, w / length))

    def load(self, block: Any, row: int) -> Quat:
        x, y, z, w, _ = block.cells[self]
        x, y, z, w = x[row], y[row], z[row], w[row]
        length = math.hypot(x, y, z, w)  # repeated turns let it drift from 1
        return _new(Quat, (x / length, y / length, z / length, w / length))

    def __set__(self, handle: Any, value: VectorLike) -> None:
        place = handle.storage_place
        if (block := place.block) is None:
            super().__set__(handle, value)
            return
        row, (x, y, z, w, ticks) = place.row, block.cells[self]
        x[row], y[row], z[row], w[row] = value if type(value) is Quat else self.parse(value)
        ticks.latest = (ticks.rows or ticks.allocate())[row] = next_tick()

    def multiply(self, handle: Any, by: tuple[float, ...]) -> None:
        """`*=` with a unit quaternion, which makes no Quat on the way."""
        place = handle.storage_place
        block = place.block
        if block is None:
            values = place.values_for(self)
            values[self.name] = _new(Quat, product(array("f", values[self.name]), by))
            return
        row, (x, y, z, w, ticks) = place.row, block.cells[self]
        x[row], y[row], z[row], w[row] = product((x[row], y[row], z[row], w[row]), by)
        ticks.latest = (ticks.rows or ticks.allocate())[row] = next_tick()

    def valid(self, column: NDArray[Any]) -> NDArray[np.bool_]:
        squared = np.einsum("ij,ij->i", column, column)
        usable: NDArray[np.bool_] = (squared > 1e-30) & (squared < np.inf)
        return usable

    def _rule(self) -> str:
        return "A quaternion must be finite and not all zero."


class ColorField(PackedField[Color, ColorLike]):
    shape = (4,)
    order = "C"  # as it is uploaded

    def parse(self, value: Any) -> Color:
        return parse_color(self.label, value)

    def load(self, block: Any, row: int) -> Color:
        return _new(Color, block.columns[self][row].tolist())

    def settle(self, column: NDArray[Any]) -> None:
        """A fade that overshoots stops at the end of the range."""
        if column.size and not 0 <= column.min() <= column.max() <= 1:
            self.check(column)
            column.clip(0, 1, out=column)

    def _as_array(self, values: Any) -> NDArray[Any]:
        if isinstance(values, list | tuple) and any(isinstance(each, str) for each in values):
            values = [self.parse(each) for each in values]
        given = np.asarray(values) if isinstance(values, np.ndarray) else checks.array(self.label, values)
        if given.dtype.kind == "U":
            return self._as_array(given.tolist())
        if given.size and (given.min() < 0 or given.max() > 1):
            checks.refuse(self.label, "numbers from 0 to 1 (divide bytes by 255)", given)
        if given.shape[1:] == (3,):
            return np.column_stack([given, np.ones(len(given), given.dtype)])
        return given


class ObjectField(Field[Out, Out]):
    """A reference to an object that many entities share, such as a mesh."""

    dtype = object

    def __init__(self, kind: type[Out], default: Any = None) -> None:
        super().__init__(default)
        self.kind = kind

    def parse(self, value: Any) -> Out:
        parsed: Out = checks.instance(self.label, value, self.kind)
        return parsed

    def parse_many(self, values: Any) -> NDArray[Any]:
        if isinstance(values, self.kind) or not isinstance(values, list | tuple | np.ndarray):
            one = np.empty((), object)
            one[()] = self.parse(values)
            return one
        return np.fromiter(map(self.parse, values), object, len(values))

    def check(self, column: NDArray[Any]) -> None:
        for row in np.unique(identities(column), return_index=True)[1]:
            self.parse(column[row])


def is_entity(hint: Any) -> bool:
    return get_args(Entity)[1] in getattr(hint, "__metadata__", ())


def identities(column: NDArray[Any]) -> NDArray[np.intp]:
    """The `id` of each object in a column, with no Python loop: the bytes of an object array are pointers."""
    return np.frombuffer(column.tobytes(), np.intp)


def map_distinct(function: Callable[[Any], Any], column: NDArray[Any], dtype: Any = object) -> NDArray[Any]:
    """The function of each row, called once for an object or a number that many rows share."""
    keys = identities(column) if column.dtype == object else column
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return np.fromiter(map(function, column[firsts].tolist()), dtype, len(firsts))[which]
