"""An OBJ file as a scene: a node for each object and group, with a part for each of its materials."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from fpsgl.formats.context import LoadContext
from fpsgl.formats.limits import NODES, PARTS
from fpsgl.formats.obj.exporters import header
from fpsgl.formats.obj.materials import MaterialLibrary
from fpsgl.formats.obj.polygons import triangulate
from fpsgl.formats.obj.statements import Statements, read_statements
from fpsgl.formats.origins import FAR
from fpsgl.formats.sides import backed_faces, single_sided
from fpsgl.scene import Mesh, Node, Part, Scene, transforms
from fpsgl.scene.values import BRIGHTEST_FRACTION, Array
from fpsgl.text import decode_text


class _MeshKey(NamedTuple):
    """What the faces of one mesh have in common."""

    object: tuple[int, str]  # numbered, since names repeat
    group: str
    material: str


def read(context: LoadContext) -> Scene:
    text = decode_text(context.read(context.path))
    statements, comments = read_statements(context, text), header(text)
    del text  # it may be gigabytes
    triangles, faces = triangulate(statements.positions, statements.corners[:, 0], statements.face_sizes)
    if not len(triangles):
        raise context.error("has no faces: it is truncated, or is not a Wavefront OBJ mesh; export it as glTF")
    batches, batch_of_face, smoothing_of_face = _follow_settings(statements)
    context.check(NODES, len({batch[:2] for batch in batches}))
    context.check(PARTS, len(batches))
    libraries = [setting.value for setting in statements.settings if setting.keyword == "mtllib"]
    materials = MaterialLibrary(context, libraries, any(batch.material for batch in batches), comments)
    origin = _origin(statements.positions)
    statements.positions -= origin
    if np.nanmax(statements.colors, initial=0) > BRIGHTEST_FRACTION:  # scanners write 0 to 255
        statements.colors /= 255

    backed = _backed(statements, triangles, faces, _looks(statements, materials, batches, batch_of_face))
    order = np.argsort(batch_of_face[faces], kind="stable")
    ends = np.bincount(batch_of_face[faces], minlength=len(batches)).cumsum()
    parts: dict[tuple[tuple[int, str], str], list[Part]] = defaultdict(list)
    culled = cache(single_sided)
    for number, (batch, rows) in enumerate(zip(batches, np.split(order, ends[:-1]), strict=True)):
        context.progress("Meshes", number / len(batches))
        for one_sided in False, True:
            if len(own := rows[backed[rows] == one_sided]):
                mesh = _mesh(statements, triangles[own].ravel(), smoothing_of_face[faces[own]], faces[own])
                material = materials.get(batch.material, mesh.colors is not None)
                parts[batch.object, batch.group].append(Part(mesh, culled(material) if one_sided else material))
    context.progress("Meshes", 1)

    scene = Scene()
    objects: dict[tuple[int, str], Node] = {}
    for ((number, name), group), its_parts in parts.items():
        if name and (number, name) not in objects:
            objects[number, name] = scene.add(name=name, position=origin)
        parent = objects.get((number, name))
        if parent and not group:
            parent.parts = its_parts
        else:
            scene.add(name=group, parts=its_parts, parent=parent, position=None if parent else origin)
    return scene


def _follow_settings(statements: Statements) -> tuple[list[_MeshKey], Array, Array]:
    """The batches, and each face's batch and smoothing group (0 for none)."""
    batch, smoothing = _MeshKey((0, ""), "", ""), 0
    groups = {"": 0, "0": 0, "off": 0}
    runs = {0: (batch, smoothing)}  # by their first face
    for number, (face, keyword, value) in enumerate(statements.settings, 1):
        if keyword == "o":
            batch = _MeshKey((number, value), "", batch.material)
        elif keyword == "g":
            batch = _MeshKey(batch.object, "" if value == batch.object[1] else value, batch.material)
        elif keyword == "usemtl":
            batch = _MeshKey(batch.object, batch.group, " ".join(value.split()))
        elif keyword == "s":
            smoothing = groups.setdefault(value.partition("#")[0].strip().lower(), len(groups))
        runs[face] = batch, smoothing
    numbers: dict[_MeshKey, int] = {}
    values = [(numbers.setdefault(batch, len(numbers)), smoothing) for batch, smoothing in runs.values()]
    batch_of_face, smoothing_of_face = np.repeat(values, np.diff([*runs, len(statements.face_sizes)]), axis=0).T
    return list(numbers), batch_of_face, smoothing_of_face


def _looks(statements: Statements, materials: MaterialLibrary, batches: list[_MeshKey], batch_of_face: Array) -> Array:
    """A number for each face, which two share only if it cannot matter which of them is drawn."""
    own = -1 - np.arange(len(batch_of_face))
    if not np.isnan(statements.colors[:, 2]).all():
        return own
    numbers: dict[str, int] = {}
    shared = np.array([numbers.setdefault(batch.material, len(numbers)) for batch in batches])
    plain = np.array([materials.is_plain(batch.material) for batch in batches])
    return np.where(plain[batch_of_face], shared[batch_of_face], own)


def _backed(statements: Statements, triangles: Array, faces: Array, looks: Array) -> Array:
    """Which triangles have a face of another look on their back."""
    if (looks == looks[0]).all():
        return np.zeros(len(triangles), bool)
    positions, points = statements.positions, statements.corners[:, 0]
    areas = transforms.face_normals(positions.take(points[triangles], axis=0))
    normals = np.stack([np.bincount(faces, axis, len(looks)) for axis in areas.T], axis=1)
    return np.asarray(backed_faces(positions, points, statements.face_sizes, normals, looks)[faces])


def _origin(positions: Array) -> Array:
    """Survey coordinates go in the nodes' positions, which are float64, and not in the vertices, which are not."""
    middle = np.median(positions[:: len(positions) // 1000 + 1], axis=0).round()
    return np.where(np.abs(middle) > FAR, middle, 0)


def _mesh(statements: Statements, corners: Array, smoothing: Array, faces: Array) -> Mesh:
    """`corners` has three rows of `statements.corners` for each triangle; `smoothing` and `faces` have one value."""
    points, uv_rows, normal_rows = (column[corners] for column in statements.corners.T)
    normal_table, given = statements.normals, normal_rows >= 0
    if (given.any() or smoothing.any()) and not given.all():
        groups = np.repeat(np.where(smoothing > 0, -smoothing, faces), 3)  # a face in no group is one of its own
        written = normal_rows[given]
        places, numbers = _number(written)
        normal_rows, made = _smooth_normals(statements.positions, points, groups)
        normal_rows[given] = len(made) + numbers
        normal_table = np.vstack([made, normal_table[written[places]]])
    firsts, indices = _distinct(points, uv_rows, normal_rows)
    points, uv_rows, normal_rows = points[firsts], uv_rows[firsts], normal_rows[firsts]
    uvs = colors = None
    if (uv_rows >= 0).any():
        uvs = np.nan_to_num(statements.uvs[uv_rows].astype(np.float32), posinf=0, neginf=0) * (uv_rows >= 0)[:, None]
        uvs[:, 1] = 1 - uvs[:, 1]
    if (colored := ~np.isnan(statements.colors[points, 2:])).any():
        colors = np.where(colored, np.nan_to_num(statements.colors[points]).clip(0, 1), 1)
    normals = normal_table[normal_rows] if normal_rows[0] >= 0 else None
    return Mesh(statements.positions[points], indices.reshape(-1, 3), normals=normals, uvs=uvs, colors=colors)


def _smooth_normals(positions: Array, points: Array, groups: Array) -> tuple[Array, Array]:
    """A row for each corner, in a table of normals: the mean of its group's faces round that point.

    Each counts by its angle there, so that it does not matter how a polygon was cut up.
    """
    firsts, rows = _distinct(points, groups - groups.min())
    corners = positions[points].reshape(-1, 3, 3)
    edges = np.roll(corners, -1, axis=1) - corners
    areas = np.cross(edges[:, 0], edges[:, 1])
    sines = np.linalg.norm(areas, axis=1, keepdims=True)
    angles = np.arctan2(sines, -np.einsum("tci,tci->tc", edges, np.roll(edges, 1, axis=1)))
    units = transforms.normalized(areas)
    sums = np.stack([np.bincount(rows, (angles * axis[:, None]).ravel(), len(firsts)) for axis in units.T], axis=1)
    return rows, np.where(sums.any(axis=1, keepdims=True), transforms.normalized(sums), (0, 1, 0))


def _distinct(first: Array, *others: Array) -> tuple[Array, Array]:
    """A place where each distinct row of these columns stands, and each row's number among them."""
    places, numbers = _number(first)
    for column in others:
        if (column[places][numbers] != column).any():  # mostly, the point decides its UV and normal
            places, numbers = _number(numbers * (column.max() + 2) + column + 1)
    return places, numbers


def _number(keys: Array) -> tuple[Array, Array]:
    keys = keys - keys.min(initial=keys.max(initial=0))
    if keys.max(initial=0) < 4 * len(keys):  # a table is quicker than a sort
        table = np.full(keys.max() + 1, -1)
        table[keys] = np.arange(len(keys))
        return table[table >= 0], (np.cumsum(table >= 0) - 1)[keys]
    _, places, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return places, numbers
