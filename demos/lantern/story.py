"""What the glazier says, what the pages say, and each chapter's goal."""

from dataclasses import dataclass

from vitrail.demos.lantern import plan

NAME = "Lantern"
OPENING = "The sun has not set on the abbey for a year. Somebody must light its lamps."
ENDING = (
    "Three lamps burn, and the sun, with nothing left to watch over, goes down. "
    "The moths settle on the warm glass. By the road, the glazier is already asleep."
)
GREETING = (
    "A lamplighter, at last! The abbey's lamps went out a year ago, and the sun will not set until there "
    "is a light to keep the night. It only paces to and fro. I have not slept since spring.",
    "The monks sealed every door with a colour. Your lantern can hold a colour, if you stand where the sun "
    "falls through stained glass.",
    "Take my last pane. Set it in the old arch up the road, and look for its light in the arch's shadow.",
)
LORE = {
    "About the moths": "Poor things, they have had no night for a year. They will drink the colour out of "
    "your lantern, and then its embers. Swing it at them, and they will think better of it.",
    "About the glass": "Glass adds nothing. It only takes away. Gold stops the blue in sunlight, cyan stops "
    "the red, and rose stops the green. Put one behind another, and see what is left.",
}


@dataclass(frozen=True)
class Chapter:
    goal: str
    spot: plan.Spot  # marked on the map
    hint: str


CHAPTERS = {
    "meet": Chapter("Speak to the woman by the fire", plan.GLAZIER, ""),
    "gate": Chapter(
        "Bring gold light to the abbey's gate",
        (0, 8),
        "Put the pane in the arch. Walk round behind it, stand in the gold light, and hold up your lantern. "
        "Then carry that light to the gate.",
    ),
    "garden": Chapter(
        "Find the pane in the garden",
        plan.PANE_SPOTS["cyan"],
        "The gardener kept a cyan pane at the far end of the hedges. The way in is from the cloister.",
    ),
    "library": Chapter(
        "Bring cyan light to the library",
        (-15, -7),
        "The cloister has an empty window that faces the morning. Turn the sundial, and the sun will follow.",
    ),
    "belfry": Chapter(
        "Bring green light to the belfry",
        plan.BELFRY,
        "There is no green pane, but the library's window holds two, and it has the evening sun. "
        "You did take my gold one back out of the arch?",
    ),
    "bell": Chapter(
        "Find the pane in the belfry", plan.BELFRY, "The ringer kept the rose pane beside his bell."
    ),
    "nave": Chapter(
        "Bring rose light to the nave",
        (0, -20),
        "Any empty window will do for the rose pane, at the hour that it faces.",
    ),
    "lamps": Chapter(
        "Light the red, green and blue lamps",
        plan.LAMPS["green"],
        "Each low window in the nave has one colour already, and room for another. Gold and rose leave red. "
        "Gold and cyan leave green. You can work out the third.",
    ),
    "night": Chapter("Rest", plan.GLAZIER, ""),
}
PANE_NOTES = {
    "gold": "It stops blue, and lets red and green through.",
    "cyan": "It stops red, and lets green and blue through.",
    "rose": "It stops green, and lets red and blue through.",
}
PAGES = {
    "A novice's note": "Sent to watch the sheep again. They do not need watching. I have been practising "
    "with the lantern instead, and can now keep a colour all the way to the gate without spilling.",
    "The gardener's list": "Clip the hedges. Net the currants. Ask the brothers once more not to leave panes "
    "in the windows when they have finished. A pane comes out as easily as it goes in.",
    "On the mixing of light": "Gold behind cyan gives green. Gold behind rose gives red. Cyan behind rose "
    "gives blue. This room's window holds two panes, and is at its best in the evening.",
    "The ringer's diary": "I rang for dusk, and dusk did not come. I rang until the rope broke. "
    "Then the bell came down, and I took that as an answer.",
    "The last entry": "We let the lamps go out for one night, to save the oil. We are going over the hills "
    "to find somebody who remembers how they were lit. Please feed the sheep.",
}
