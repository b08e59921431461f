"""Physics. rapier is loaded when the first collider or body appears."""

import copy
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from vitrail.components.physics.availability import has_physics, require_physics
from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider
from vitrail.components.physics.joint import Joint
from vitrail.components.physics.rigid_body import RigidBody, Simulated
from vitrail.framework.ecs.columnar import hidden_fields
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.engine.app import BaseApp
from vitrail.framework.engine.world import World
from vitrail.framework.reflection.data import ReplaceHooks, SaveHooks

if TYPE_CHECKING:
    from vitrail.systems.physics.simulation import Simulation

# Once it has begun it goes on, since even the last body's going has to be reported.
NEEDS = Collider, RigidBody, Character, Simulated


def install(app: BaseApp) -> None:
    # Without rapier, colliders are still there for terrain, maps and navigation, and nothing simulates them.
    needs = NEEDS if has_physics() else (RigidBody, Character)
    app.add_system(begin_step, "fixed", before="game", needs=needs, name="physics_sync")
    app.add_system(finish_step, "fixed", after="game", needs=needs, name="physics")
    # A change of state can put some of a frame's steps off until after "late", so "last" must look again.
    for stage in ("update", "last"):
        app.add_system(interpolate, stage, before="game", needs=Simulated, name="physics_interpolation")
    app.world.resources[SaveHooks].update(
        {Joint: _joint_as_it_stands, RigidBody: _with_touching, Character: _with_touching}
    )
    app.world.resources[ReplaceHooks].append(_forget)


def simulation_of(world: World) -> "Simulation":
    require_physics("A body or a Character")
    from vitrail.systems.physics.simulation import Simulation

    return resource_or_new(world.resources, Simulation, world)


def begin_step(world: World, dt: float) -> None:
    simulation_of(world).begin_step(world)


def finish_step(world: World, dt: float) -> None:
    simulation_of(world).finish_step(world)


def interpolate(world: World, dt: float) -> None:
    if world.time.interpolation < 1:
        simulation_of(world).blend(world, world.time.interpolation)


def _with_touching(world: World, entity: int, mover: Any) -> Any:
    """A copy that says what it is touching. One that has only just been loaded says so already."""
    touching = hidden_fields(type(mover)).touching
    is_simulated = Simulated in world.resources and not touching.stored(mover)
    if is_simulated and (touches := simulation_of(world).touches_of(world, entity)):
        touching.__set__(mover := copy.copy(mover), touches)
    return mover


def _forget(world: World, replaced: Collection[int]) -> None:
    if Simulated in world.resources:
        simulation_of(world).forget(replaced)


def _joint_as_it_stands(world: World, entity: int, joint: Joint) -> Joint:
    if Simulated not in world.resources:
        return joint
    return simulation_of(world).physics.joints.as_it_stands(entity, joint)
