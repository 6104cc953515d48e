from fpsgl.core.codecs.meshopt_attributes cimport *
from fpsgl.core.codecs.meshopt_filters cimport *
from fpsgl.core.codecs.meshopt_indices cimport *
from fpsgl.core.codecs.stream cimport *
