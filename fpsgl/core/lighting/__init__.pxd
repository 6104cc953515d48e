from fpsgl.core.lighting.filtering cimport *
from fpsgl.core.lighting.gather cimport *
from fpsgl.core.lighting.layout cimport *
from fpsgl.core.lighting.partition cimport *
from fpsgl.core.lighting.probe_grid cimport *
from fpsgl.core.lighting.regions cimport *
from fpsgl.core.lighting.surfaces cimport *
