"""Passes that say what they read and write."""

import pytest
from scenes import BLACK, BLUE, RED, at, centre, encode, flat_camera, near, picture, quad

from vitrail import ArgumentError, Camera, CommandBuffer, DeferredPipeline, Material, RenderPass, Transform


def mask(context):
    context.set_target("mask")
    context.draw_renderers(layers={1}, material=Material.unlit("blue"))


def show(context):
    context.blit("mask", "camera_color", Material.unlit(alpha="blend"))


MASK, SHOW = RenderPass(mask, writes=["mask"]), RenderPass(show, reads=["mask"], writes=["camera_color"])


def test_one_pass_reads_what_another_wrote(either):
    flat_camera(either.world, layers={0}, background="red")
    either.world.spawn(*quad(size=1, layer=1))
    either.pipeline.insert("mask", MASK, before="opaque")
    either.pipeline.insert("show", SHOW)

    pixels = picture(either)

    assert (centre(pixels), at(pixels, 1, 1)) == (BLUE, RED)


def test_a_pass_that_nothing_reads_is_skipped_and_so_are_those_that_only_it_reads(app):
    ran = []

    def noting(name, **declared):
        app.pipeline.insert(name, RenderPass(lambda context: ran.append(name), **declared))

    def run():
        ran.clear()
        app.step()
        return ran

    flat_camera(app.world)
    noting("first", writes=["a"])
    noting("second", reads=["a"], writes=["b"])
    noting("history", keeps=["c"])
    assert run() == []
    noting("third", reads=["b"], writes=["camera_color"])
    assert run() == ["first", "second", "third"]
    app.pipeline.replace("third", lambda context: None)  # which may read anything
    assert run() == ["first", "second", "history"]


def test_the_gbuffer_is_not_filled_when_nothing_lights_it(app):
    flat_camera(app.world)
    app.world.spawn(*quad())
    app.pipeline = DeferredPipeline()
    app.pipeline.remove("lighting")
    app.step()
    assert "gbuffer" not in str(app.frame) and len(app.frame.buffers[0].draws) == 1


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        ({"show": SHOW}, "'show' reads 'mask', which no pass before it writes"),
        ({"show": SHOW, "stencil": MASK}, "'show' reads 'mask'.*Put it after 'stencil'"),
        ({"a": MASK, "b": RenderPass(show, reads=["musk"])}, "'b' reads 'musk'.*Did you mean 'mask'"),
        ({"a": RenderPass(show, reads=["gbuffer_normal"])}, "'a' reads 'gbuffer_normal'"),
        (
            {"a": MASK, "b": RenderPass(show, writes=["camera_color"])},
            "pass 'b'.*does not declare 'mask'.*`reads`",
        ),
        (
            {"a": MASK, "b": RenderPass(show, reads=["mask"])},
            "pass 'b'.*does not declare 'camera_color'.*`writes`",
        ),
        ({"a": RenderPass(lambda context: context.clear("red"))}, "pass 'a'.*does not write 'camera_color'"),
    ],
)
def test_a_wrong_read_or_write_names_the_pass_and_the_target(app, passes, message):
    flat_camera(app.world)
    for name, each in passes.items():
        app.pipeline.insert(name, each)
    with pytest.raises(ArgumentError, match=message):
        app.step()


@pytest.mark.parametrize(
    "wrong", [{"reads": "mask"}, {"writes": [1]}, {"keeps": ["camera_color"]}, {"read": []}]
)
def test_wrong_declarations_are_refused_at_once(wrong):
    with pytest.raises((ArgumentError, TypeError), match=r"names of targets|cannot be kept|reads"):
        RenderPass(show, **wrong)


def test_a_buffer_or_a_plain_function_may_write_what_a_pass_reads(gl):
    buffer = CommandBuffer()
    buffer.set_target(buffer.get_temporary("mask"))
    buffer.clear("blue")
    camera = gl.world.get(flat_camera(gl.world), Camera)
    camera.add_command_buffer("after_opaque", buffer)
    gl.pipeline.insert("show", SHOW)
    assert centre(picture(gl)) == BLUE

    camera.remove_command_buffer("after_opaque", buffer)
    gl.pipeline.insert("plain", lambda context: context.execute(buffer), before="show")
    assert centre(picture(gl)) == BLUE


def test_each_camera_keeps_its_own_target_for_its_next_frame(gl):
    def gather(context):
        context.blit("camera_color", "sum", Material.unlit("#ffffff40", alpha="add"))
        context.blit("sum", "camera_color")

    for x, colour in ((0, "red"), (0.5, "blue")):
        gl.world.spawn(Transform(), Camera(background=colour, viewport=(x, 0, 0.5, 1)))
    gl.pipeline.insert("gather", RenderPass(gather, reads=["sum"], writes=["camera_color"], keeps=["sum"]))

    for frames in (1, 2, 3):
        level, pixels = encode(frames * 64 / 255), picture(gl)
        assert near(pixels[0, [0, -1]], [(level, 0, 0), (0, 0, level)])
    gl.resize(100, 50)  # which starts it afresh
    assert near(picture(gl)[0, 0], (encode(64 / 255), *BLACK[1:]))
