"""The inspector's window, and its hold on the game."""

from collections.abc import Callable
from functools import partial
from typing import Any

from slimgui import imgui

from vitrail.components.camera import Camera
from vitrail.components.environment import Screen
from vitrail.components.transform import Transform
from vitrail.framework.ecs.storage import Storage
from vitrail.framework.ecs.time import FIXED_DT
from vitrail.framework.engine.frame_loop import FrameLoop
from vitrail.framework.engine.world import World
from vitrail.framework.graphics.texture import RenderTexture
from vitrail.framework.input.keys import KEYBOARD, US_CAPS
from vitrail.framework.input.state import InputState, Signal
from vitrail.framework.reflection.registry import describe
from vitrail.framework.stopwatch import Stopwatch
from vitrail.systems.render.picking.pick import pick
from vitrail.systems.render.record.encoder import Encoder
from vitrail.systems.render.renderer import Frame, Renderer
from vitrail.systems.render.view import world_to_screen
from vitrail.tools.inspector.backend import ImGuiBackend
from vitrail.tools.inspector.editors import Editors, field_names
from vitrail.tools.inspector.frame_facts import TargetViewer, counts, show_table, times
from vitrail.tools.inspector.tree import EntityTree, title
from vitrail.tools.timeline import Rewinder

_WIDTH = 360
_MARK = 0xFF30C8FF  # amber, as ImGui packs it


class Inspector:
    def __init__(
        self, world: World, loop: FrameLoop, renderer: Renderer, timeline: Rewinder | None, may_edit: bool
    ) -> None:
        self._timeline = timeline
        self._sought: int | None = None
        self._world, self._loop, self._renderer = world, loop, renderer
        self._backend, self._editors = ImGuiBackend(), Editors(may_edit)
        self.tree, self._targets = EntityTree(world), TargetViewer(renderer.device)
        self.systems, self.passes = Stopwatch(), Stopwatch()
        self.is_paused = self._takes_a_step = False
        self._clicks_select = True
        self._dt, self._mouse = FIXED_DT, world.input.mouse_position

    def set_open(self, is_open: bool) -> None:
        self._loop.stopwatch = self.systems if is_open else None
        self._renderer.state.stopwatch = self.passes if is_open else None
        self.is_paused = False
        self._backend.give(("enter", *self._world.input.mouse_position))

    def takes(self, signal: Signal) -> bool:
        """A release always reaches the game, or a key would stay down."""
        if signal[0] == "key":  # its shortcuts, such as Ctrl-A, go by the letter on the cap
            signal = "key", self._world.resources[InputState].layout.name(signal[1]), signal[2]
        self._backend.give(signal)
        io = self._backend.io
        match signal:
            case (("mouse" | "enter"), x, y):
                self._mouse = x, y
                return self._world.input.mouse_captured or io.want_capture_mouse
            case "key", key, strength if strength and key.startswith("mouse"):
                return self._clicks_select or io.want_capture_mouse
            case "key", key, strength if strength and (key in KEYBOARD or key in US_CAPS):
                return io.want_text_input
            case "text", _:
                return io.want_text_input
        return signal[0] == "scroll" and io.want_capture_mouse

    def before(self, dt: float) -> float | None:
        if self._timeline is not None and self._sought is not None:  # not while drawing, as the slider was
            self._timeline.seek(self._sought)
            self._sought = None
        self._dt, takes_a_step, self._takes_a_step = dt, self._takes_a_step, False
        return FIXED_DT if takes_a_step else None if self.is_paused else dt

    def draw(self, encoder: Encoder, screen: RenderTexture, frame: Frame) -> None:
        self.passes.end_frame()
        if not self.is_paused:
            self.systems.end_frame()
        self._backend.begin(self._world.resources[Screen], self._dt)
        width, height = self._backend.io.display_size
        imgui.set_next_window_pos((max(width - _WIDTH, 0), 0), imgui.Cond.APPEARING)
        imgui.set_next_window_size((min(_WIDTH, width), height), imgui.Cond.APPEARING)
        imgui.set_next_window_bg_alpha(0.985)
        if imgui.begin("Inspector (F12)")[0]:
            self._show_controls()
            if self._timeline is not None:
                self._show_timeline(self._timeline)
            self._show_tabs(frame)
        imgui.end()
        self._select_by_click()
        self._mark_selected(frame)
        self._backend.end(encoder, screen)

    def close(self) -> None:
        self._backend.close()

    def _show_controls(self) -> None:
        self.is_paused ^= imgui.button("Resume###pause" if self.is_paused else "Pause###pause", (64, 0))
        imgui.same_line()
        if imgui.button("Step", (48, 0)):
            self.is_paused = self._takes_a_step = True
        imgui.same_line()
        self._clicks_select = imgui.checkbox("Clicks select", self._clicks_select)[1]
        rate = self._backend.io.framerate
        imgui.text_disabled(
            f"Frame {self._world.time.frame:,}, {rate:.0f} a second, {len(self._world):,} entities"
        )

    def _show_timeline(self, timeline: Rewinder) -> None:
        if (span := timeline.span) is not None:
            imgui.set_next_item_width(-70)
            when = "left to replay" if timeline.is_replaying else "ago"
            words, flags = f"{timeline.seconds_ago():.2f} s {when}", imgui.SliderFlags.NO_INPUT
            is_moved, frame = imgui.slider_int("###Timeline", timeline.now, *span, words, flags)
            imgui.same_line()
            if imgui.button("Replay", (60, 0)) and timeline.now < span[1] and not timeline.is_replaying:
                timeline.replay()
                self.is_paused = False
            if is_moved:
                self._sought, self.is_paused = frame, True
        if timeline.fault:
            imgui.text_wrapped(timeline.fault)

    def _show_tabs(self, frame: Frame) -> None:
        tabs: dict[str, Callable[[], None]] = {
            "Entities": self._show_entities,
            "Resources": self._show_resources,
            "Frame": partial(self._show_frame, frame),
            "Targets": partial(self._targets.show, frame, self._backend.textures),
        }
        if imgui.begin_tab_bar("tabs"):
            for name, show in tabs.items():
                if imgui.begin_tab_item(name)[0]:
                    show()
                    imgui.end_tab_item()
            imgui.end_tab_bar()

    def _show_entities(self) -> None:
        self.tree.show(max(imgui.get_content_region_avail()[1] * 0.35, 40))
        entity = self.tree.selected
        if entity is None or entity not in self._world:
            imgui.text_disabled("Click an entity, here or in the game.")
        else:
            imgui.text(title(self._world, entity))
            components = self._world.resources[Storage].components(entity).values()
            self._show_items(list(components), partial(self._world.add, entity))

    def _show_resources(self) -> None:
        resources = self._world.resources
        shown = [each for kind, each in resources.by_class.items() if describe(kind).is_game_state]
        self._show_items(shown, resources.add)

    def _show_items(self, items: list[Any], replace: Any) -> None:
        if self._editors.fault:
            imgui.text_wrapped(self._editors.fault)
        if not self._editors.may_edit:
            imgui.text_wrapped(
                "Nothing can be edited while the game records, since an edit would not replay."
            )
        imgui.begin_child("fields")
        imgui.push_item_width(-120)
        for item in items:
            name, flags = type(item).__name__, imgui.TreeNodeFlags
            imgui.push_id(name)
            look = flags.DEFAULT_OPEN if field_names(item) else flags.LEAF
            if imgui.collapsing_header(name, flags=look)[0]:
                self._editors.show(item, replace)
            imgui.pop_id()
        imgui.pop_item_width()
        imgui.end_child()

    def _show_frame(self, frame: Frame) -> None:
        show_table("Draws", {name: f"{count:,}" for name, count in counts(frame).items()})
        show_table("Passes, recorded and drawn", times(self.passes))
        show_table("Systems", times(self.systems))

    def _select_by_click(self) -> None:
        is_click = self._clicks_select and imgui.is_mouse_clicked(imgui.MouseButton.LEFT)
        if is_click and not self._backend.io.want_capture_mouse and (hit := pick(self._world, self._mouse)):
            self.tree.reveal(hit.entity)

    def _mark_selected(self, frame: Frame) -> None:
        """With a ring, where the first camera that is on the screen and has its layer shows it."""
        world, entity = self._world, self.tree.selected or 0
        held = world.resources[Storage].components(entity).values()
        layer = next((each.layer for each in held if hasattr(type(each), "layer")), 0)
        for camera in (each.camera or 0 for each in frame.buffers) if world.has(entity, Transform) else ():
            if world.get(camera, Camera).target is None and layer in world.get(camera, Camera).layers:
                x, y, ahead = world_to_screen(world, camera, world.get(entity, Transform).world_position)
                ratio = world.resources[Screen].pixel_ratio
                if ahead > 0:
                    point = x / ratio, y / ratio
                    imgui.get_background_draw_list().add_circle(point, 10, _MARK, thickness=2.5)
                return
