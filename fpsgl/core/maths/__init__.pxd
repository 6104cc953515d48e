from fpsgl.core.maths.boxes cimport *
from fpsgl.core.maths.elementary cimport *
from fpsgl.core.maths.planes cimport *
from fpsgl.core.maths.rotations cimport *
from fpsgl.core.maths.simd cimport *
from fpsgl.core.maths.vectors cimport *
