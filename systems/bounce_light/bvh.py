"""Bounding volume hierarchies, built a whole level at a time, for shaders/rays.glsl to walk with no stack."""

from collections.abc import Generator
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from vitrail.framework.math.matrices import Floats

T = TypeVar("T")
# Long work, which yields how many items it has just handled, so that it can be spread over frames.
Work: TypeAlias = Generator[int, None, T]


class BVH(NamedTuple):
    """A node is its low corner and the node to try if a ray misses it, or -1; and then its high corner and
    its first child, or for a leaf -1 minus its first place in `order`."""

    nodes: Floats  # (nodes, 2, 4)
    order: NDArray[np.intp]

    def placed(self, start: int, first_item: int, stride: int) -> Floats:
        """Its rows for a table in which they begin at `start`, and in which links count rows."""
        nodes = self.nodes.copy()
        skip, link = nodes[:, 0, 3], nodes[:, 1, 3]
        skip[:] = np.where(skip < 0, -1, start + 2 * skip)
        link[:] = np.where(link < 0, -1 - first_item + (link + 1) * stride, start + 2 * link)
        return nodes.reshape(-1, 4)


def build_hierarchy(low: Floats, high: Floats, leaf_size: int) -> Work[BVH]:
    """A node is halved by what its boxes differ most in: x, y, z, or size, which parts walls from pots."""
    facts = np.vstack([(low + high).T / 2, (high - low).max(axis=1) / 2, low.T, high.T]).astype(np.float32)
    order, items, levels = np.arange(len(low)), np.arange(len(low)), []
    # Of each node of this level. `items` has what is in them, and `firsts` their places in `order`.
    counts, firsts, skips, made = np.array([len(low)]), np.array([0]), np.array([-1]), 1
    while len(counts):
        starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
        own, rank = facts[:, items], np.arange(len(items)) - starts[owner]
        order[firsts[owner] + rank] = items
        least, most = np.minimum.reduceat(own, starts, axis=1), np.maximum.reduceat(own, starts, axis=1)
        splits = counts > leaf_size
        children = made + 2 * (np.cumsum(splits) - 1)
        levels.append(np.vstack([least[4:7], skips, most[7:], np.where(splits, children, -1 - firsts)]).T)

        axis, each = (most[:4] - least[:4]).argmax(axis=0), np.arange(len(counts))
        goes_right = own[axis[owner], np.arange(len(items))] > ((least + most)[axis, each] / 2)[owner]
        rights = np.add.reduceat(goes_right, starts, dtype=np.intp)
        are_alike = (rights == 0) | (rights == counts) | (len(levels) > 48)
        goes_right = np.where(are_alike[owner], rank >= (counts - counts // 2)[owner], goes_right)
        rights = np.where(are_alike, counts // 2, rights)
        kept = splits[owner]
        items = items[kept][np.argsort((2 * owner + goes_right)[kept], kind="stable")]
        counts, firsts, skips = (
            np.column_stack(pair)[splits].ravel()
            for pair in ((counts - rights, rights), (firsts, firsts + counts - rights), (children + 1, skips))
        )
        made += len(counts)
        yield len(owner) + 1000
    return BVH(np.concatenate(levels).astype(np.float32).reshape(-1, 2, 4), order)
