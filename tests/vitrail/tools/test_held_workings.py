"""A checksum does not depend on how a Pipeline, a RenderPass or a Prefab works inside."""

from functools import partial

import armoury
import pytest
from processes import ROOT

from vitrail import Name, ReplayError, replay

STORED = ROOT / "tests/stored/recording-v2-held.jsonl"


def test_a_stored_recording_of_a_game_that_holds_them_plays_and_its_other_parts_are_checked(tmp_path):
    with replay(STORED, partial(armoury.build, folder=tmp_path)) as app:
        assert len(list(app.world.query(Name))) == 4

    def changed(app):
        armoury.build(app, tmp_path)
        app.world.add(2, Name("bolt"))

    with pytest.raises(ReplayError, match="frame 1, in Name"):
        replay(STORED, changed)


@pytest.mark.parametrize(
    ("edit", "part"),
    [
        (lambda app: setattr(app.pipeline, "msaa", 1), "the resource Quality"),
        (lambda app: app.pipeline.remove("skybox"), "the resource Quality"),
        (lambda app: setattr(app.world.resources[armoury.Held], "uses", 1), "the resource Held"),
    ],
)
def test_a_new_recording_checks_the_parts_that_hold_them(tmp_path, edit, part):
    build, path = partial(armoury.build, folder=tmp_path), tmp_path / "new.jsonl"
    replay(STORED, build, record=path).close()
    replay(path, build).close()

    with pytest.raises(ReplayError, match=f"frame 1, in {part}\\."):
        replay(path, lambda app: (build(app), edit(app)))
