"""Random play that goes on from the states that it has seen least, after Ecoffet and others' Go-Explore."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from vitrail.app import App
from vitrail.testing.exploring.features import features, worth
from vitrail.testing.exploring.gestures import InputScript, Player
from vitrail.testing.exploring.playing import Failure, Game, ResumePoint, go_back, keep
from vitrail.tools.checksums import checksums

_START = InputScript((), 0)
_LOOK_EVERY = 12  # frames
_MOST_MOMENTS = 64
_LONGEST_WALK = 18_000  # frames


class Search:
    """Once `may_restore` is cleared, every run is of a new App, and gets to its start by playing."""

    def __init__(
        self, game: Game, keys: Sequence[str] | None, frames: int, seed: int, goes_on: Callable[[], bool]
    ) -> None:
        self._game = game
        self._keys = keys
        self._frames = frames
        self._rng = random.Random(seed)
        self._goes_on = goes_on
        self.seen: Counter[Hashable] = Counter()
        self._tried: Counter[tuple[str, ...]] = Counter()
        self.moments: list[tuple[ResumePoint, list[Hashable]]] = []  # each with what was new in it
        self.may_restore, self.deepest, self.keeps_moments = True, _START, True
        self.has_gone_back = False
        self.unrepeated: Failure | None = None  # one that came after going back, and not in a new App

    def run(self) -> Failure | None:
        failure = self._game.fresh(self._in_one_app) if self.may_restore else None
        while failure is None and not self.may_restore and self._goes_on():
            failure = self._game.fresh(self._in_a_new_app)
        return failure

    def _in_one_app(self, app: App) -> Failure | None:
        start, self.moments, is_first = keep(app, _START), [], True
        self.may_restore = start.checkpoint is not None
        walk = start
        while self.may_restore and self._goes_on():
            # Two runs in five go on with one long walk. New states crowd near the start, and some faults
            # only take time.
            is_walking = self.keeps_moments and not is_first and self._rng.random() < 0.4
            go_back(app, moment := walk if is_walking else self._choose(start))
            played, failure = self._play_on(app, moment.script)
            if failure is not None:
                return failure
            if is_walking and not self._game.has_quit:
                end = keep(app, played) if played.frames < _LONGEST_WALK else start
                walk = walk if end.checkpoint is None else end
            if is_first:  # a game that keeps its state outside the world does not come out the same again
                expected, is_first, self.has_gone_back = checksums(app.world), False, True
                go_back(app, start)
                self.may_restore = self._game.play(app, played) is None and checksums(app.world) == expected
        return None

    def _in_a_new_app(self, app: App) -> Failure | None:
        script = self._choose(ResumePoint(_START, None)).script
        return self._game.play(app, script) or self._play_on(app, script)[1]

    def _choose(self, start: ResumePoint) -> ResumePoint:
        if not self.moments or self._rng.random() < 0.1:
            return start
        moment, new = self._rng.choices(self.moments, list(map(self._rarity, self.moments)))[0]
        self.seen.update(dict.fromkeys(new, 2))
        return moment

    def _rarity(self, kept: tuple[ResumePoint, list[Hashable]]) -> float:
        return sum(self.seen[each] ** -1.5 * worth(each) for each in kept[1])

    def _play_on(self, app: App, script: InputScript) -> tuple[InputScript, Failure | None]:
        player = Player(self._rng, self._keys, script, self._tried)
        signals = script.signals()
        gestures = list(script.gestures)
        world, frame, found = app.world, script.frames, 0
        while frame < script.frames + self._frames:
            if (gesture := player.gesture(world, frame)) is not None:
                gestures.append(gesture)
                gesture.add_to(signals)
            frame += 1
            try:
                self._game.step(app, signals.get(frame - 1))
            except Exception as error:
                return script, Failure(error, InputScript(tuple(gestures), frame))
            if self._game.has_quit:
                break
            if frame % _LOOK_EVERY == 0:
                now = features(world)
                new = [each for each in now if each not in self.seen]
                self.seen.update(now)
                # A run that finds much keeps less of it, or checkpoints would be most of its cost.
                if new and self.keeps_moments and self._rng.random() < 4 / (4 + found):
                    self._keep(app, InputScript(tuple(gestures), frame), new)
                    found += 1
                elif new and self.moments and found:
                    self.moments[-1][1].extend(new)
        played = InputScript(tuple(gestures), frame)
        self.deepest = max(self.deepest, played, key=lambda each: each.frames)
        return played, None

    def _keep(self, app: App, script: InputScript, new: list[Hashable]) -> None:
        moment = keep(app, script) if self.may_restore else ResumePoint(script, None)
        if moment.checkpoint is not None or not self.may_restore:
            if len(self.moments) == _MOST_MOMENTS:
                del self.moments[min(range(_MOST_MOMENTS), key=lambda each: self._rarity(self.moments[each]))]
            self.moments.append((moment, new))
