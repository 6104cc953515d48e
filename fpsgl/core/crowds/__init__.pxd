from fpsgl.core.crowds.atomics cimport *
from fpsgl.core.crowds.commit cimport *
from fpsgl.core.crowds.members cimport *
from fpsgl.core.crowds.neighbours cimport *
from fpsgl.core.crowds.speculation cimport *
