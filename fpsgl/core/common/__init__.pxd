from fpsgl.core.common.boxes cimport *
from fpsgl.core.common.elementary cimport *
from fpsgl.core.common.lanes cimport *
from fpsgl.core.common.planes cimport *
from fpsgl.core.common.rotations cimport *
from fpsgl.core.common.runtime cimport *
from fpsgl.core.common.simd cimport *
from fpsgl.core.common.vectors cimport *
