from fpsgl.core.space.casts cimport *
from fpsgl.core.space.counters cimport *
from fpsgl.core.space.pruning cimport *
from fpsgl.core.space.query cimport *
from fpsgl.core.space.query_cache cimport *
from fpsgl.core.space.rays cimport *
from fpsgl.core.space.shapes cimport *
from fpsgl.core.space.traversal cimport *
