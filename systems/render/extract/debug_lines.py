"""The lines of `world.debug` as renderables."""

import numpy as np

from vitrail.components.material import Material
from vitrail.components.material_options import ALPHA_MODES
from vitrail.framework.graphics.debug import Lines
from vitrail.framework.graphics.geometry import make_geometry
from vitrail.framework.graphics.instances import Matrices
from vitrail.framework.graphics.mesh import Mesh
from vitrail.framework.math.matrices import frozen
from vitrail.systems.render.extract.batch_keys import BatchKey, BatchKeys
from vitrail.systems.render.extract.renderables import ALL_IN_LAYER_0, Renderables, spheres_around
from vitrail.systems.transforms import Poses

_LINE = Mesh.of(make_geometry([(-0.5, 0, 0), (0.5, 0, 0)], corners=2), "debug line", is_shared=True)
# After sprites of the highest order, which write no depth and so would cover a line in their own plane.
_LINES = BatchKeys([BatchKey(_LINE, Material.unlit(queue=ALPHA_MODES["blend"][1] + 401), False)], None)


def debug_lines(lines: list[Lines]) -> Renderables:
    ends = np.concatenate([each.ends for each in lines], dtype=np.float32)
    counts = [len(each.ends) for each in lines]
    colors = np.array([each.color for each in lines], np.float32).repeat(counts, axis=0)
    matrices = np.zeros((len(ends), 3, 4), np.float32)
    matrices[:, :, 0], matrices[:, :, 3] = ends[:, 1] - ends[:, 0], ends.mean(axis=1)
    poses = Poses(Matrices(matrices), matrices[:, :, 3].T, np.linalg.norm(matrices[:, :, 0], axis=1), None)
    spheres = spheres_around(poses.origins, poses.stretch / np.float32(2), poses.stretch.max() / 2)
    return Renderables(poses, _LINES, frozen(colors), spheres, ALL_IN_LAYER_0, is_billboard=True, as_one=True)
