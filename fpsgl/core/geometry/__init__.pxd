from fpsgl.core.geometry.aabb_tree cimport *
from fpsgl.core.geometry.bvh cimport *
from fpsgl.core.geometry.bvh_builder cimport *
from fpsgl.core.geometry.triangle cimport *
