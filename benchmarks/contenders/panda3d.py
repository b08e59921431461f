"""A NodePath for each cube, lit at the vertices by the fixed pipeline."""

from collections import deque

from direct.showbase.ShowBase import ShowBase
from panda3d import core
from workloads import DT, FOV, SIZE, SPIN, SUN, cube, finish

SETTINGS = "audio-library-name null\nsync-video 0\ncoordinate-system y-up\nbackground-color 0 0 0"


def mesh_node(positions, normals, triangles):
    vertices = core.GeomVertexData("mesh", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    writers = [core.GeomVertexWriter(vertices, name) for name in ("vertex", "normal")]
    for writer, rows in zip(writers, (positions, normals), strict=True):
        for row in rows.tolist():
            writer.add_data3(*row)
    faces, geom, node = core.GeomTriangles(core.Geom.UH_static), core.Geom(vertices), core.GeomNode("mesh")
    for triangle in triangles.tolist():
        faces.add_vertices(*triangle)
    geom.add_primitive(faces)
    node.add_geom(geom)
    return core.NodePath(node)


def prepare(work, flattened=False):
    core.load_prc_file_data("", f"win-size {SIZE[0]} {SIZE[1]}\n{SETTINGS}")
    base, shape = ShowBase(windowType="offscreen"), mesh_node(*cube())
    base.disable_mouse()
    root = base.render.attach_new_node("cubes")
    sun = base.render.attach_new_node(core.DirectionalLight("sun"))
    sun.look_at(-core.Point3(*SUN))
    base.render.set_light(sun)
    base.cam.node().set_active(False)
    for position, (x, y, width, height) in work.views():
        eye = base.make_camera(base.win, displayRegion=(x, x + width, y, y + height))
        eye.node().get_lens().set_min_fov(FOV)
        eye.node().get_lens().set_near_far(0.1, work.far)
        eye.set_pos(*position)
        eye.look_at(0, 0, 0)

    def spawn(position, color, parent=root):
        node = shape.copy_to(parent)
        node.set_pos(*position)
        node.set_color(*color, 1)
        return node

    positions, velocities, colors = (each.tolist() for each in work.arrays)
    nodes, materials = [], [core.Material() for _ in range(work.materials)]
    for material, color in zip(materials, colors, strict=False):
        material.diffuse = (*color, 1)
    for number, parent in enumerate(work.parents.tolist()):
        if materials:
            nodes.append(mesh_node(*work.rock()).copy_to(root))
            nodes[-1].set_pos(*positions[number])
            nodes[-1].set_material(materials[number % len(materials)])
        else:
            nodes.append(spawn(positions[number], colors[number], root if parent < 0 else nodes[parent]))
    if flattened:
        root.flatten_strong()
    movers = deque((nodes[row], core.Vec3(*velocities[row]) * DT) for row in work.moving.tolist())

    def frame():
        if work.churn:
            for position, velocity, color in zip(
                *(e.tolist() for e in work.newcomers(work.churn)), strict=True
            ):
                movers.popleft()[0].remove_node()
                movers.append((spawn(position, color), core.Vec3(*velocity) * DT))
        for node, step in movers:
            node.set_pos_hpr(node.get_pos() + step, (node.get_h() + SPIN * DT, 0, 0))
        base.task_mgr.step()
        finish()

    return frame, lambda path: base.screenshot(path, defaultFilename=False)
