"""Sees what has changed in the scenery, the lights and the sky, and has the probes brought up to date."""

import numpy as np

from vitrail.components.bounce_light import LightVolume
from vitrail.components.camera import cameras_in_order
from vitrail.components.environment import Environment
from vitrail.components.light import Light
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.graphics.texture import lookup_table
from vitrail.framework.math.matrices import Array
from vitrail.framework.reflection.registry import Transient
from vitrail.systems.bounce_light.bvh import Work
from vitrail.systems.bounce_light.grids import MAX_GRIDS, Volume, plan_grids
from vitrail.systems.bounce_light.probes import Probes
from vitrail.systems.bounce_light.ray_scene import RayScene, RaySceneBuilder
from vitrail.systems.bounce_light.scenery import SceneryWatch
from vitrail.systems.bounce_light.schedule import ProbeSchedule
from vitrail.systems.bounce_light.swatches import draw_swatches
from vitrail.systems.render.extract.sky import ambient_light
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.record.state import IndirectLight, RenderState
from vitrail.systems.render.record.uniforms import environment_key

MAX_LIGHTS = 32
_LOOK_EVERY = 8  # frames
_ITEMS_PER_FRAME = 40_000  # of the work of building hierarchies


class BounceLight(Transient):
    """A resource, while `Environment.bounce_light` is on. It sees what has changed, and tells a Schedule."""

    def __init__(self) -> None:
        self._watch, self._builder = SceneryWatch(), RaySceneBuilder()
        self._building: Work[RayScene] | None = None
        self._bounds: Volume | None = None
        self._volumes: list[Volume] = []
        self._schedule: ProbeSchedule | None = None
        self._shown: Probes | None = None  # after new grids are planned, the old ones until those are ready
        self._scene: RayScene | None = None
        self._lights = np.empty((0, 4, 4), np.float32)
        self._sky: object = None
        self._eye, self._frames, self._restored_at, self._layers = np.zeros(3), 0, 0, frozenset[int]()

    def update(self, encoder: Encoder) -> IndirectLight | None:
        with encoder.scope("bounced light"):
            if self._frames % _LOOK_EVERY == 0 or self._building is not None:
                self._catch_up(encoder, _ITEMS_PER_FRAME)
            self._frames += 1
            if self._schedule is not None and not self._schedule.is_settled:
                self._schedule.advance(encoder)
                if self._shown is None or self._schedule.is_presentable:
                    self._shown = self._schedule.probes
        return None if self._shown is None else self._shown.indirect_light(self._layers)

    def settle(self, encoder: Encoder) -> None:
        if self._building is not None:
            self._catch_up(encoder, np.inf)
        self._watch.forget_motion()
        self._catch_up(encoder, np.inf)
        if self._schedule is not None:
            self._schedule.finish(encoder)
            self._shown = self._schedule.probes

    def _catch_up(self, encoder: Encoder, budget: float) -> None:
        state = encoder.state
        self._layers = self._look_at_cameras(state)
        layers = sum(1 << layer for layer in self._layers)
        if self._restored_at != (restored_at := state.world.resources[Storage].restored_at):
            self._restored_at = restored_at
            self._watch.forget_motion()
        if self._building is None:
            spacing = self._schedule.probes.grids[0].spacing if self._schedule else 0
            scenery = self._watch.look(state.scene.renderables, layers, spacing, state.warn)
            if scenery is not None and len(scenery.rows.entities):
                self._building = self._builder.build(scenery, state.warn)
            elif scenery is not None:
                self._scene, self._volumes, self._schedule, self._shown = None, [], None, None
        has_new_scenery = self._build(encoder, budget)
        if (scene := self._scene) is None:
            return
        volumes = self._wanted_volumes(state)
        # New grids start in the dark, so those of a volume that keeps moving get time to be shown.
        is_early = budget < np.inf and self._schedule is not None and not self._schedule.is_presentable
        if not is_early and not _are_near(volumes, self._volumes):
            self._volumes, self._schedule = volumes, ProbeSchedule(Probes(plan_grids(volumes)))
        assert self._schedule is not None
        self._schedule.follow(self._eye, self._watch.has_gloss)
        if self._look_at_lights(state) or has_new_scenery or not self._schedule.probes.inputs[1]:
            keywords, sky = ambient_light(state.world.resources[Environment])
            lights = {
                "u_ray_lights": lookup_table(self._lights.reshape(-1, 4), "lights for rays"),
                "u_ray_light_count": len(self._lights),
            }
            self._schedule.probes.inputs = keywords | scene.keywords, scene.values | sky | lights
            self._schedule.outdate(has_new_scenery)

    def _build(self, encoder: Encoder, budget: float) -> bool:
        """Whether it has finished new scenery."""
        try:
            while self._building is not None and budget > 0:
                budget -= next(self._building)
        except StopIteration as finished:
            scene, self._building = finished.value, None
            self._scene = scene._replace(values=scene.values | draw_swatches(encoder, scene.swatches))
            self._fit_bounds(*scene.bounds.astype(float))
            return True
        return False

    def _fit_bounds(self, low: Array, high: Array) -> None:
        """New grids start in the dark, so the old are kept while they fit the scenery well enough."""
        if (old := self._bounds) is not None:
            slack = 0.02 * min(old.size.max(), 10)
            is_within = (low > np.subtract(old.low, slack)).all() and (high < np.add(old.high, slack)).all()
            if is_within and (high - low).max() > old.size.max() / 1.5:
                return
        self._bounds = Volume(tuple(low.tolist()), tuple(high.tolist()), is_endless=True)

    def _wanted_volumes(self, state: RenderState) -> list[Volume]:
        found = []
        for _, (transform, volume) in sorted(state.world.query(Transform, LightVolume)):
            matrix = np.asarray(transform.world_matrix, float)
            middle, reach = matrix[:3, 3], np.abs(matrix[:3, :3]) @ np.asarray(volume.size) / 2
            found.append(Volume(tuple(middle - reach), tuple(middle + reach), volume.spacing))
        if len(found) > MAX_GRIDS:
            state.warn(
                f"There are more than {MAX_GRIDS} LightVolumes, and only the first {MAX_GRIDS} are used."
            )
        assert self._bounds is not None
        return found[:MAX_GRIDS] or [self._bounds]

    def _look_at_cameras(self, state: RenderState) -> frozenset[int]:
        """The layers that shade what is on the screen. The first camera there is the one to follow."""
        cameras = cameras_in_order(state.world)
        cameras = [each for each in cameras if each[1].target is None] or cameras
        if not cameras:
            return frozenset(range(32))
        self._eye = np.array(state.world.get(cameras[0][0], Transform).world_position)
        return frozenset(n for _, each in cameras for n in (*each.layers, *(each.shadow_layers or ())))

    def _look_at_lights(self, state: RenderState) -> bool:
        """Whether they or the sky have changed enough to show."""
        lights, before = state.scene.lights, self._lights
        packed, is_sun = lights.packed, lights.columns[Light.kind] == "directional"
        brightness = packed[:, 1, :3].sum(axis=1)
        importance = brightness / (1 + np.where(is_sun, 0, ((packed[:, 0, :3] - self._eye) ** 2).sum(axis=1)))
        count = min(int((brightness > 0).sum()), MAX_LIGHTS)
        rows = np.sort(np.lexsort((-importance, ~is_sun, brightness <= 0))[:count])
        chosen = np.zeros((len(rows), 4, 4), np.float32)
        chosen[:, :3], chosen[:, 3, 0] = packed[rows], is_sun[rows]
        chosen[:, 3, 1] = (lights.columns[Light.shadows] * lights.columns[Light.shadow_strength])[rows]
        chosen[is_sun[rows], 0] = 0  # where a sun stands does not matter
        sky = environment_key(state.world.resources[Environment])
        if sky == self._sky and chosen.shape == before.shape and _are_alike(chosen, before):
            return False
        self._lights, self._sky = chosen, sky
        return True


def _are_alike(now: Array, before: Array) -> bool:
    is_as_bright = np.allclose(now[:, 1], before[:, 1], rtol=0.005, atol=0)
    return is_as_bright and np.allclose(now[:, [0, 2, 3]], before[:, [0, 2, 3]], rtol=0, atol=0.003)


def _are_near(now: list[Volume], before: list[Volume]) -> bool:
    return len(now) == len(before) and all(
        a[2:] == b[2:] and np.abs(np.subtract(a[:2], b[:2])).max() <= 0.01 * min(a.size.min(), 10)
        for a, b in zip(now, before, strict=True)
    )
