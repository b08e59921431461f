"""Physics. rapier is loaded when the first collider or body appears."""

from typing import TYPE_CHECKING

from vitrail.components.physics.character import Character
from vitrail.components.physics.collider import Collider, ColliderSources
from vitrail.components.physics.joint import Joint
from vitrail.components.physics.rigid_body import Bodies, RigidBody
from vitrail.framework.ecs.app import BaseApp
from vitrail.framework.ecs.resources import resource_or_new
from vitrail.framework.ecs.world import World
from vitrail.framework.reflection.data import SaveHooks

if TYPE_CHECKING:
    from vitrail.systems.physics.simulation import Simulation

# Once it has begun it goes on, since even the last body's going has to be reported.
NEEDS = Collider, RigidBody, Character, Bodies


def install(app: BaseApp) -> None:
    app.add_system(begin_step, "fixed", before="game", needs=NEEDS, name="physics_sync")
    app.add_system(finish_step, "fixed", after="game", needs=NEEDS, name="physics")
    # A change of state can put some of a frame's steps off until after "late", so "last" must look again.
    for stage in ("update", "last"):
        app.add_system(interpolate, stage, before="game", needs=Bodies, name="physics_interpolation")
    app.world.resources.add(ColliderSources())
    app.world.resources[SaveHooks][Joint] = _joint_as_it_stands


def simulation_of(world: World) -> "Simulation":
    from vitrail.systems.physics.simulation import Simulation

    return resource_or_new(world.resources, Simulation, world)


def begin_step(world: World, dt: float) -> None:
    simulation_of(world).begin_step(world)


def finish_step(world: World, dt: float) -> None:
    simulation_of(world).finish_step(world)


def interpolate(world: World, dt: float) -> None:
    if world.time.interpolation < 1:
        simulation_of(world).blend(world, world.time.interpolation)


def _joint_as_it_stands(world: World, entity: int, joint: Joint) -> Joint:
    return (
        simulation_of(world).physics.joint_as_it_stands(entity, joint) if Bodies in world.resources else joint
    )
