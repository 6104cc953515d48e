"""The compiled core. It is one extension so that everything inlines.

core/api/ holds its Python classes. The other folders of core/ are header-only modules, which those cimport.
"""

cimport cython

include "core/api/arguments.pxi"
include "core/api/saving.pxi"
include "core/api/threads.pxi"
include "core/api/collider.pxi"
include "core/api/platform.pxi"
include "core/api/triangle_mesh.pxi"
include "core/api/prop.pxi"
include "core/api/trigger.pxi"
include "core/api/hits.pxi"
include "core/api/controllers.pxi"
include "core/api/character.pxi"
include "core/api/world.pxi"
include "core/api/motor.pxi"
include "core/api/follow_camera.pxi"
include "core/api/crowd.pxi"
include "core/api/crowd_batches.pxi"
include "core/api/navmesh.pxi"
include "core/api/agents.pxi"
include "core/api/profiling.pxi"
include "core/api/skeletal.pxi"
include "core/api/channel_sampler.pxi"
include "core/api/item_table.pxi"
include "core/api/particle_pool.pxi"
include "core/api/meshopt.pxi"
include "core/api/baking.pxi"
include "core/api/sensors.pxi"
