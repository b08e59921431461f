"""Milliseconds from loading a model to its first frame: first_frame.py CONTENDER MODEL [PNG]."""

import sys

import numpy as np
from timing import once
from workloads import SIZE, finish


def vitrail(path):
    from vitrail import App, Camera, ForwardPipeline, Light, Transform, load_model

    app = App(size=SIZE, backend="offscreen", pipeline=ForwardPipeline(msaa=1))
    app.step()

    def load():
        model = load_model(path)
        model.spawn(app.world)
        middle, size = model.bounds.mean(axis=0), np.linalg.norm(np.ptp(model.bounds, axis=0))
        eye = Transform(position=middle + np.array([0, 0, 1.5 * size]))
        app.world.spawn(eye, Camera(40, size / 10, size * 10), Light.directional())
        app.step()

    return load, app.screenshot


def panda3d(path):
    """With simplepbr, which panda3d-gltf's materials need, and no converted copy cached on disk."""
    import simplepbr
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import DirectionalLight, load_prc_file_data

    load_prc_file_data("", "win-size {} {}\naudio-library-name null\nmodel-cache-dir".format(*SIZE))
    base = ShowBase(windowType="offscreen")
    simplepbr.init(msaa_samples=0, use_normal_maps=True, use_occlusion_maps=True, enable_shadows=False)
    base.task_mgr.step()

    def load():
        model = base.loader.load_model(path)
        model.reparent_to(base.render)
        low, high = model.get_tight_bounds()
        size = (high - low).length()
        base.cam.set_pos((low + high) / 2 - (0, 1.5 * size, 0))
        base.camLens.set_min_fov(40)
        base.camLens.set_near_far(size / 10, size * 10)
        base.render.set_light(base.cam.attach_new_node(DirectionalLight("sun")))
        base.task_mgr.step()
        finish()

    return load, lambda file: base.screenshot(file, defaultFilename=False)


if __name__ == "__main__":
    load, save = {"vitrail": vitrail, "panda3d": panda3d}[sys.argv[1]](sys.argv[2])
    milliseconds = once(load)
    if sys.argv[3:]:
        save(sys.argv[3])
    print(milliseconds)
