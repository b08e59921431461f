"""The course: a spiral of platforms that climbs to a beacon."""

import math
from dataclasses import dataclass, field

from vitrail import Collider, Material, Mesh, MeshRenderer, Quat, RigidBody, Transform, Vec3, World
from vitrail.demos.skyward import art

# o is an island and a checkpoint, s a stone, g glass that breaks, f a ferry, l a lift, and w a sweeper.
COURSE = "ossogggosfsoslsowsggosffsogslgowswogsfggoslsflsoggggwo"
SIDES = {"o": 7.0, "s": 3.0, "g": 2.8, "f": 3.2, "l": 3.2, "w": 7.0}
GAP, RISE, FERRY_RUN, LIFT_RUN = 2.2, 0.5, 7.0, 4.0


class Gem:
    pass


class Spinning:
    pass


class Beacon:
    pass


@dataclass
class Checkpoint:
    place: Vec3


@dataclass
class Brittle:
    is_cracked: bool = False


@dataclass
class Shuttle:
    start: Vec3
    end: Vec3
    period: float


@dataclass
class Course:
    platforms: list[int] = field(default_factory=list)
    gems: int = 0


def lay_course(world: World) -> Course:
    course, edge, heading = Course(), Vec3(0, -RISE, GAP + 3.5), 0.0
    for number, kind in enumerate(COURSE):
        ahead, side, turn = Quat.euler(y=heading) * (0, 0, -1), SIDES[kind], Quat.euler(y=heading)
        start = edge + ahead * (GAP + side / 2) + (0, RISE, 0)
        end = start + ahead * (FERRY_RUN * (kind == "f")) + (0, LIFT_RUN * (kind == "l"), 0)
        # A platform's Transform is the middle of its top.
        platform = world.spawn(Transform(start, turn), Collider.box((side, 0.6, side), offset=(0, -0.3, 0)))
        course.platforms.append(platform)
        art.dress(world, platform, kind, side)
        if kind in "fl":  # neighbours run against each other, so that they meet
            ends = (start, end) if number % 2 else (end, start)
            world.add(platform, Transform(ends[0], turn), RigidBody("kinematic"), Shuttle(*ends, period=6))
        elif kind == "g":
            world.add(platform, Brittle())
        elif kind == "o":
            world.add(platform, Checkpoint(start))
        elif kind == "w":
            bar = Transform((0, 0.3, 0), scale=(6.4, 0.45, 0.4)), MeshRenderer(Mesh.cube(), "#ff5a5f")
            turning = RigidBody("kinematic", angular_velocity=(0, 75, 0))
            world.spawn(*bar, art.MATT, Collider.box(), turning, parent=platform)
        if kind in "sgfl":
            reach = Collider.sphere(0.8, trigger=True)
            gem = world.spawn(Transform(position=(0, 1, 0)), reach, Gem(), parent=platform)
            jewel = MeshRenderer(art.GEM, "#ffd23e", receive_shadows=False)
            world.spawn(Transform(scale=0.55), jewel, art.GLOWING, Spinning(), parent=gem)
            course.gems += 1
        edge, heading = end + ahead * (side / 2), heading + 15 * math.sin(number / 5) + 7

    beam = (
        Transform(position=(0, 15, 0), scale=(2, 30, 2)),
        MeshRenderer(Mesh.cylinder(segments=16), "#ffe9a060"),
    )
    world.spawn(
        *beam, Material.unlit(alpha="add"), Collider.box(trigger=True), Beacon(), parent=course.platforms[-1]
    )
    return course
