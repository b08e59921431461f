import gc

import pytest
from scenes import BLACK, BLUE, RED, at, centre, flat_camera, picture, quad, sun

from vitrail import (
    DeferredPipeline,
    ForwardPipeline,
    Material,
    Mesh,
    MeshRenderer,
    Pipeline,
    Texture,
    Transform,
    VitrailError,
)


def test_pipelines_can_be_swapped_between_any_two_frames(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad("red"))

    for gl.pipeline in (
        DeferredPipeline("peeled"),
        ForwardPipeline(),
        DeferredPipeline(),
        ForwardPipeline(1),
    ):
        assert centre(picture(gl)) == RED


def test_a_pass_can_be_inserted_replaced_and_removed(gl):
    flat_camera(gl.world)
    gl.world.spawn(*quad("red"))

    gl.pipeline.insert("wash", lambda context: context.clear("blue"), before="opaque")
    assert (centre(picture(gl)), at(picture(gl), 2, 0)) == (RED, BLUE)
    gl.pipeline.replace("opaque", lambda context: None)
    assert centre(picture(gl)) == BLUE
    gl.pipeline.remove("wash")
    assert centre(picture(gl)) == BLACK
    assert "wash" not in ForwardPipeline().passes


def test_a_whole_pipeline_from_the_public_calls(gl):
    def silhouettes(context):
        context.draw(context.cull(layers={1}).draws(), material=Material.unlit("blue"))

    gl.pipeline = Pipeline({"silhouettes": silhouettes})
    flat_camera(gl.world)
    gl.world.spawn(*quad(x=-1.5, layer=1))
    gl.world.spawn(*quad(x=1.5))

    assert [at(picture(gl), x, 0) for x in (-1.5, 1.5)] == [BLUE, BLACK]


def test_mistakes_name_the_pass(app):
    flat_camera(app.world)
    with pytest.raises(VitrailError, match="Valid: shadows, opaque"):
        app.pipeline.remove("opaqe")

    app.pipeline.insert("broken", lambda context: 1 / 0)
    with pytest.raises(ZeroDivisionError, match="broken"):
        app.step()


def test_the_gpu_frees_what_is_gone(gl):
    from vitrail.framework.graphics.gl.names import GLName

    def names_after(frames):
        for frame in range(frames):
            gl.resize(100 + frame, 100)
            entity = gl.world.spawn(
                Transform(), MeshRenderer(Mesh.cube().copy()), Material.phong(texture=Texture([[9]]))
            )
            gl.step()
            gl.world.despawn(entity)
        gc.collect()
        return sum(type(each) is GLName for each in gc.get_objects())

    flat_camera(gl.world)
    sun(gl.world, shadows=True)

    assert names_after(10) >= names_after(40)
