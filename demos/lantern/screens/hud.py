"""What shows during play, and the map."""

from dataclasses import dataclass

from vitrail import (
    UI,
    Button,
    Camera,
    Column,
    Label,
    Mesh,
    MeshRenderer,
    Panel,
    Picture,
    Quat,
    RenderTexture,
    Row,
    Span,
    Transform,
    Vec3,
    World,
    WorldLabel,
)
from vitrail.demos.lantern import plan, story
from vitrail.demos.lantern.art import icons, palette
from vitrail.demos.lantern.components import Hero, Notice, Offer
from vitrail.demos.lantern.journey import EMBERS, HOURS, Journey
from vitrail.demos.lantern.scenery.chart import PAPER
from vitrail.demos.lantern.systems.hero import feet


@dataclass
class Hud:
    goal: Label
    lantern: Picture
    state: Label
    prompt: Panel
    notice: Panel
    overhead: Transform
    marker: Transform
    layers: list[UI]


def map_of(world: World, place: Transform, metres: float, pixels: int) -> Picture:
    """A second camera looks straight down, and draws into a picture for the interface."""
    paper = RenderTexture((2 * pixels, 2 * pixels))
    place.rotation = Quat.euler(x=-90)
    world.spawn(
        place, Camera.orthographic(metres, far=200, layers={plan.MAP}, target=paper, background=PAPER)
    )
    return Picture(paper, width=pixels)


def spawn_hud(world: World) -> None:
    def mark(mesh: Mesh, color: str, place: Transform, parent: int | None = None) -> None:
        world.spawn(
            place, MeshRenderer(mesh, color, plan.MAP, cast_shadows=False), palette.GLOWING, parent=parent
        )

    def line(size: float) -> Panel:
        return Panel(Label(size=size), padding=12, visible=False)

    hud = Hud(
        Label(size=17),
        Picture(icons.LANTERNS[None], width=54),
        Label(size=16),
        line(19),
        line(17),
        Transform(),
        Transform(),
        [],
    )
    mark(
        Mesh.cone(1.7, 4.4, 4),
        palette.CLOAK,
        Transform((0, 20, 0), Quat.euler(x=-90)),
        world.resources[Hero].entity,
    )
    mark(Mesh.torus(2.6, 0.5, 16), palette.DUSK, hud.marker)
    hud.notice.opacity = 0
    hud.layers = [
        UI(Panel(hud.goal, padding=12), anchor="top_left", offset=(14, 14)),
        UI(Panel(Row(hud.lantern, hud.state, gap=4), padding=10), anchor="bottom_left", offset=(14, -14)),
        UI(Panel(map_of(world, hud.overhead, 56, 124), padding=7), anchor="top_right", offset=(-14, 14)),
        UI(Column(hud.notice, hud.prompt, align="center"), anchor="bottom", offset=(0, -40)),
    ]
    for layer in hud.layers:
        world.spawn(layer)
    world.resources.add(hud)


def show_hud(world: World, dt: float) -> None:
    if hud := world.resources.get(Hud):
        for layer in hud.layers:
            layer.visible = world.states.current == "play"


def say(panel: Panel, text: list[str | Span]) -> None:
    label = panel.children[0]
    assert isinstance(label, Label)
    label.text = text


def update_hud(world: World, dt: float) -> None:
    hud, journey, offer = world.resources[Hud], world.resources[Journey], world.resources[Offer]
    chapter = story.CHAPTERS[journey.chapter]
    hud.goal.text = [Span(HOURS[journey.hour].upper(), palette.BRASS, size=12, bold=True), "\n", chapter.goal]
    hud.lantern.texture = icons.LANTERNS[journey.light]
    held = f"{journey.light.title()} light" if journey.light else "No colour"
    embers = Span("◆" * journey.embers, palette.EMBER), Span("◆" * (EMBERS - journey.embers), "#5a4c68")
    hud.state.text = [held, "\n", *embers]
    hud.prompt.visible = bool(offer.words)
    say(hud.prompt, [Span(world.input.label("use") + "   ", palette.BRASS, bold=True), offer.words])
    for notice in world.events.read(Notice):
        say(hud.notice, [notice.words])
        hud.notice.opacity = 1
        world.tasks.tween(hud.notice, "opacity", 0, 5, lambda share: share**10)
    hud.notice.visible = bool(hud.notice.opacity)
    hud.overhead.position = feet(world) * (1, 0, 1) + Vec3(0, 100, 0)
    hud.marker.position = chapter.spot[0], 10, chapter.spot[1]


def open_map(world: World) -> None:
    x, z = plan.VALLEY_MIDDLE
    for name, (east, south) in plan.MAP_LABELS.items():
        world.spawn(Transform((east, 40, south)), WorldLabel(name, 4.4, palette.CREAM, layer=plan.MAP))
    chart = map_of(world, Transform((x, 100, z)), 122, 410)
    goal = Label(story.CHAPTERS[world.resources[Journey].chapter].goal, 16, grow=True)
    world.spawn(UI(Panel(chart, Row(goal, Button("Close", world.states.pop)), padding=16), modal=True))
