from fpsgl.core.control.animation cimport *
from fpsgl.core.control.easing cimport *
from fpsgl.core.control.gait cimport *
from fpsgl.core.control.heading cimport *
from fpsgl.core.control.locomotion cimport *
from fpsgl.core.control.look cimport *
from fpsgl.core.control.motor cimport *
from fpsgl.core.control.stride cimport *
