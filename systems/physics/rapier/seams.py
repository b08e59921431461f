"""Lets bodies slide over the seam between two flush colliders as if they were one.

rapier meets each pair of colliders alone. A box that has sunk a hair into one tile therefore runs into
the side of the next, and a ball trips on its edge. These are known as ghost collisions. While rapier
gathers contacts, each one that lies on a seam is turned to face the way that the flat surface does.

rapier's world cannot be queried during its step, so meshes, and scenery that has a neighbour, are copied
into a second world. Only those call Python. Which they are is kept in rapier, as their `active_hooks`.
"""

from typing import Any

import rapier3d as rapier

from vitrail.components.physics.backend import Solid
from vitrail.framework.math.vec3 import Vec3
from vitrail.systems.physics.rapier.values import grown, ray, vec
from vitrail.systems.physics.rapier.world import Part, RapierWorld

FLUSH = 0.003  # surfaces that are within this of one another count as one
_PROBE = 0.02  # how far to each side of a seam the surface is looked at
_PARALLEL = 1 - 1e-6  # the dot product of two normals that agree
_STALE = 0.02  # an overlap across a seam that is this deep would not be found afresh
_ASKEW = Vec3(0.36, 0.48, 0.8)  # along no likely seam


class Seams:
    def __init__(self) -> None:
        self._world = RapierWorld()
        self._copies: dict[Any, Any] = {}  # a handle in the second world, by the real one
        self.stale: set[int] = set()  # the colliders of bodies whose contacts must be found afresh
        self.unsealed: set[int] = set()  # the colliders whose seams are out of date

    def __contains__(self, part: Part) -> bool:
        return part.handle in self._copies

    def seal(self, world: RapierWorld) -> None:
        for part in map(world.parts.__getitem__, sorted(self.unsealed)):
            if not _has_seams(part.solid):
                self.drop(part)
                continue
            among = rapier.QueryFilter.new().exclude_dynamic()
            near = world.parts_in(grown(part.live.compute_aabb(), FLUSH), among)
            neighbours = [each for each in near if each is not part and _has_seams(each.solid)]
            if neighbours or part in self or part.solid.collider.shape == "mesh":
                for each in [part, *(each for each in neighbours if each not in self)]:
                    self._copy(each)
        self.unsealed = set()
        self._world.raw.step()  # for its queries

    def _copy(self, part: Part) -> None:
        """Add a collider, or catch up with its changes."""
        if part not in self:
            self._copies[part.handle] = self._world.raw.add_collider(rapier.Collider.ball(1))
            part.live.active_hooks = rapier.ActiveHooks.MODIFY_SOLVER_CONTACTS
        copy, live = self._world.raw.colliders[self._copies[part.handle]], part.live
        copy.position, copy.collision_groups = live.position, live.collision_groups
        hull = live.shape.as_convex_polyhedron()  # rapier's queries are exact on triangles, and not on hulls
        copy.shape = live.shape if hull is None else rapier.SharedShape.trimesh(*hull.to_trimesh())

    def drop(self, part: Part) -> None:
        if part in self:
            self._world.raw.remove_collider(self._copies.pop(part.handle))
            part.live.active_hooks = rapier.ActiveHooks.empty()

    def forget(self, part: Part) -> None:
        self.drop(part)
        self.unsealed.discard(part.solid.entity)
        self.stale.discard(part.solid.entity)

    def smooth(self, context: Any, first: Part, second: Part) -> None:
        """For each contact with a collider that was copied."""
        contacts = context.solver_contacts
        if not contacts:
            return
        is_first = first.handle in self._copies
        scenery, mover, sign = (first, second, 1.0) if is_first else (second, first, -1.0)
        others = rapier.QueryFilter.new().exclude_collider(self._copies[scenery.handle])
        queries = self._world.raw.query_pipeline
        points = [each.point if is_first else each.point2 for each in contacts]
        # A mesh's own triangles have seams too. rapier smooths those, but for a few that stop a body dead.
        is_suspect = scenery.solid.collider.shape == "mesh" and -0.9 < context.normal.y * sign < 0.1
        if not is_suspect and not all(queries.project_point(p, True, others, 2 * FLUSH) for p in points):
            return  # most contacts end here, since they are not where two colliders meet

        body = context.colliders[mover.handle]
        solid = rapier.QueryFilter.new().groups(body.collision_groups)
        point, normal = sum(map(vec, points), Vec3()) / len(points), vec(context.normal) * sign
        plane = self._flat_surface(point, normal, vec(body.compute_aabb().center), solid)
        if plane is None:
            return
        origin, up = plane
        # rapier keeps a contact for as long as a body moves straight along its normal, however deep. One
        # that met a seam face on would be held up by its front edge alone, and so sit down.
        if abs(up.dot(normal)) < 0.1 and min(each.dist for each in contacts) < -_STALE:
            self.stale.add(mover.solid.entity)
        context.normal = tuple(up * sign)
        for index, each in enumerate(contacts):
            on_body = vec(each.point2 if is_first else each.point)
            height = (on_body - origin).dot(up)
            ends = tuple(on_body - up * height), tuple(on_body)
            on_first, on_second = ends if is_first else ends[::-1]
            context.set_solver_contact(index, point=on_first, point2=on_second, dist=height)

    def _flat_surface(self, point: Vec3, normal: Vec3, centre: Vec3, solid: Any) -> tuple[Vec3, Vec3] | None:
        """The point and the normal of a surface that runs on, flat and unbroken, over this contact."""
        queries = self._world.raw.query_pipeline
        # A look at the seam itself could find an edge or a buried face.
        for aside in (_ASKEW, -_ASKEW, normal):
            way = (point + aside * _PROBE - centre).normalized()
            reach = (point - centre).length + 4 * _PROBE
            found = queries.cast_ray_and_get_normal(ray(centre, way), reach, True, solid)
            if not found or not found[1].time_of_impact:
                continue
            origin, up = centre + way * found[1].time_of_impact, vec(found[1].normal)
            depth = (origin - point).dot(up)
            if up.dot(normal) >= _PARALLEL:
                return None
            # A body with a sloping side, such as a cone, is pushed down by an edge that lies in the surface.
            if depth < -FLUSH or up.dot(normal) < (-0.9 if depth < FLUSH else -0.1):
                continue
            above, across = point + up * (depth + FLUSH), (normal - up * normal.dot(up)).normalized()
            ends = above + across * _PROBE, above - across * _PROBE
            # A wall or a step would stop a ray that skims the surface, and a cliff leaves one end in the air.
            is_blocked = queries.cast_ray(ray(ends[0], -across), 2 * _PROBE, True, solid)
            if not is_blocked and all(self._is_just_above(each, up, solid) for each in ends):
                return origin, up
        return None

    def _is_just_above(self, point: Vec3, up: Vec3, solid: Any) -> bool:
        nearest = self._world.raw.query_pipeline.project_point(tuple(point), True, solid, 2 * FLUSH)
        return nearest is not None and (point - vec(nearest[1].point)).dot(up) > FLUSH / 10


def _has_seams(solid: Solid) -> bool:
    """Only scenery with flat faces has: between its triangles, or against more of the same."""
    return solid.collider.shape in ("box", "convex", "mesh") and solid.is_scenery
