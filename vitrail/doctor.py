"""`vitrail doctor`: what this machine can do, and what is missing."""

import platform
from importlib.metadata import version

from vitrail.app import App
from vitrail.components.camera import Camera
from vitrail.components.material import Material
from vitrail.components.mesh_renderer import MeshRenderer
from vitrail.components.physics.availability import has_physics
from vitrail.components.transform import Transform
from vitrail.framework.errors import VitrailError
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.platform.opengl import has_display, hidden_context
from vitrail.framework.platform.speaker import Speaker


def doctor() -> bool:
    """Print the report, and say whether Vitrail can draw here."""
    print(f"Python    {platform.python_version()} on {platform.platform()}")
    packages = (
        f"{name} {version(name)}" for name in ("vitrail", "esper", "pyglet", "numpy", "pillow", "miniaudio")
    )
    print(f"Packages  {', '.join(packages)}")
    missing = "missing: rapier3d is not installed, and there is none for Intel Macs. All else works"
    print(f"Physics   {'rapier3d ' + version('rapier3d') if has_physics() else missing}")
    print(f"Display   {'found' if has_display() else 'none: games run offscreen, or under xvfb-run'}")
    speaker = Speaker()
    print(f"Audio     {speaker.name or 'no sound card: games run silently'}")
    speaker.close()
    try:
        with App(size=(16, 16), backend="offscreen") as app:
            print("OpenGL    {version}, {renderer}, by {vendor}".format(**hidden_context().describe()))
            app.pipeline.msaa = min(app.device.samples(32), 32)
            print(f"MSAA      up to {app.pipeline.msaa}x")
            app.world.spawn(Transform(position=(0, 0, 2)), Camera())
            app.world.spawn(Transform(), MeshRenderer(Mesh.cube()), Material.unlit("lime"))
            works = bool(app.screenshot()[8, 8].tolist() == [0, 255, 0, 255])
    except VitrailError as error:
        print(f"OpenGL    missing. {error}")
        return False
    print(f"Drawing   {'works' if works else 'gives wrong pixels: update the graphics driver'}")
    return works
