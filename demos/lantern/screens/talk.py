"""A conversation with the glazier."""

from collections.abc import Callable
from functools import partial

from vitrail import UI, Button, Column, Label, Panel, Row, Span, World
from vitrail.demos.lantern import story
from vitrail.demos.lantern.art import palette, sounds
from vitrail.demos.lantern.components import Notice
from vitrail.demos.lantern.journey import Journey

LETTERS_A_SECOND = 60


def talk(world: World) -> None:
    journey, speech, answers = world.resources[Journey], Label(size=19, width=680), Row(gap=8)
    name = Label(Span("The glazier", bold=True), 20, palette.BRASS)
    panel = Panel(name, Column(speech, height=76), answers, padding=22, style={"dim": "transparent"})
    world.spawn(screen := UI(panel, modal=True, anchor="bottom", offset=(0, -20)))

    def speak(words: str, replies: dict[str, Callable[[], object]]) -> None:
        speech.text, speech.reveal = words, 0
        world.tasks.tween(speech, "reveal", speech.letters, speech.letters / LETTERS_A_SECOND, "linear")
        buttons = [Button(reply, action, grow=True, style={"size": 16}) for reply, action in replies.items()]
        answers.children = buttons
        screen.focus = buttons[0]

    def greet(line: int) -> None:
        is_last = line == len(story.GREETING) - 1
        speak(
            story.GREETING[line],
            {"Take the pane": accept} if is_last else {"Go on": partial(greet, line + 1)},
        )

    def accept() -> None:
        journey.bag.append("gold")
        world.audio.play(sounds.FOUND)
        world.events.emit(Notice("You have the gold pane."))
        world.states.pop()

    def advise(words: str) -> None:
        topics = {"What next?": story.CHAPTERS[journey.chapter].hint, **story.LORE}
        replies = {topic: partial(advise, each) for topic, each in topics.items() if each != words}
        speak(words, {"Goodbye": world.states.pop, **replies})

    if "gold" not in journey.panes:
        greet(0)
    else:
        advise(story.CHAPTERS[journey.chapter].hint)
