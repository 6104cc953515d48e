from fpsgl.core.skeletal.affine cimport *
from fpsgl.core.skeletal.blending cimport *
from fpsgl.core.skeletal.hierarchy cimport *
from fpsgl.core.skeletal.ik cimport *
from fpsgl.core.skeletal.keyframes cimport *
