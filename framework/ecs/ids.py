"""Ids as games are given them: numbers and arrays like any others, which a save can tell from the rest.

A load cannot always give entities the ids that they had, as when a prefab is spawned twice. It then has to
find the references among a game's numbers, and these classes are how it knows them. Arithmetic gives
ordinary numbers. The storage itself keeps ordinary ones, and marks them on their way out.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

# What these give is picked from their first argument, or from their first two.
_PICK = {np.concatenate, np.hstack, np.vstack, np.stack, np.delete, np.sort, np.unique, np.copy, np.setdiff1d}
_PICK |= {np.roll, np.flip, np.repeat, np.tile, np.take, np.reshape, np.ravel}
_MERGE = {np.append, np.union1d, np.intersect1d}


class EntityId(int):
    """Like the arrays, it is pickled as an ordinary one, so that a game's files never name this class."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class ArrayId(np.int64):
    """One item of an array of ids."""

    __slots__ = ()

    def item(self, *where: Any) -> EntityId:
        return EntityId(self)

    tolist = item

    def __repr__(self) -> str:
        return repr(np.int64(int(self)))


def _keeping_ids(name: str) -> Any:
    """That method of an array, for one whose result is picked from the array's own items."""

    def method(self: "IdArray", *arguments: Any, **options: Any) -> Any:
        result = getattr(np.ndarray, name)(self, *arguments, **options)
        if not self.holds_ids or getattr(result, "dtype", None) != np.int64:
            return result
        return id_array(result) if isinstance(result, np.ndarray) else ArrayId(result)

    return method


class IdArray(np.ndarray[Any, np.dtype[np.int64]]):
    """numpy gives this class to all that it derives from one, such as `argsort()` or `zeros_like()`.

    So the class alone means nothing, and `holds_ids` is passed on only by what is known to keep ids.
    """

    holds_ids = False

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        if not self.holds_ids:
            return found
        return id_array(found) if isinstance(found, np.ndarray) else ArrayId(found)

    def __iter__(self) -> Iterator[Any]:
        if self.holds_ids and self.ndim == 1:
            return map(ArrayId, super().tolist())
        return super().__iter__()

    def tolist(self) -> Any:
        if not self.holds_ids or not self.ndim:
            return super().tolist()
        return list(map(EntityId, super().tolist()) if self.ndim == 1 else map(IdArray.tolist, self))

    copy, reshape, astype = _keeping_ids("copy"), _keeping_ids("reshape"), _keeping_ids("astype")
    ravel, flatten, take = _keeping_ids("ravel"), _keeping_ids("flatten"), _keeping_ids("take")
    max, min = _keeping_ids("max"), _keeping_ids("min")

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy("K")

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array if array is self else np.asarray(array)[() if return_scalar or not array.ndim else ...]

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, arguments, options)
        sources = arguments[: 1 if function in _PICK else 2 * (function in _MERGE)]
        is_kept = sources and all(map(_are_ids, sources)) and getattr(result, "dtype", None) == np.int64
        return id_array(result) if is_kept and isinstance(result, np.ndarray) else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def id_array(ids: ArrayLike) -> NDArray[np.int64]:
    """A view of these numbers, marked as ids."""
    marked = np.asarray(ids, np.int64).view(IdArray)
    marked.holds_ids = True
    return marked


def is_id(value: Any) -> bool:
    return type(value) in (EntityId, ArrayId)


def is_id_array(value: Any) -> bool:
    return type(value) is IdArray and value.holds_ids


def _are_ids(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_are_ids, value))
    return is_id(value) or is_id_array(value) or np.size(value) == 0
