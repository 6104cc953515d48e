from fpsgl.core.pixels.antialiasing cimport *
from fpsgl.core.pixels.bloom cimport *
from fpsgl.core.pixels.deferred cimport *
from fpsgl.core.pixels.float_images cimport *
from fpsgl.core.pixels.probe_cache cimport *
from fpsgl.core.pixels.shadow_maps cimport *
from fpsgl.core.pixels.tone_mapping cimport *
from fpsgl.core.pixels.upscaling cimport *
