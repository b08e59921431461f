"""The built-in systems that run physics. rapier is loaded when the first collider or body appears."""

from typing import TYPE_CHECKING

from vitrail.framework.ecs.world import World
from vitrail.systems.physics.roster import physical_blocks

if TYPE_CHECKING:
    from vitrail.systems.physics.simulation import Simulation


def simulation_of(world: World) -> "Simulation | None":
    services = world._storage.services
    if "simulation" not in services and physical_blocks(world._storage):
        from vitrail.systems.physics.simulation import Simulation

        services["simulation"] = Simulation(world)
    return services.get("simulation")


def begin_physics_step(world: World, dt: float) -> None:
    if simulation := simulation_of(world):
        simulation.begin_step(world)


def step_physics(world: World, dt: float) -> None:
    if simulation := simulation_of(world):
        simulation.finish_step(world)


def blend_physics(world: World, dt: float) -> None:
    # Frames that fall exactly on the steps are smooth already, so they need not lag a step behind.
    if not world.time._is_in_step and (simulation := simulation_of(world)):
        simulation.blend(world, max(world.time._owed, 0))
