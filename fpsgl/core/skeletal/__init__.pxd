from fpsgl.core.skeletal.affine cimport *
from fpsgl.core.skeletal.blending cimport *
from fpsgl.core.skeletal.foot_ik cimport *
from fpsgl.core.skeletal.footholds cimport *
from fpsgl.core.skeletal.hierarchy cimport *
from fpsgl.core.skeletal.ik cimport *
from fpsgl.core.skeletal.keyframes cimport *
from fpsgl.core.skeletal.legs cimport *
