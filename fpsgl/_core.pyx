"""The compiled core. It is one extension so that everything inlines; each file of core/ has one job."""

cimport cython
from libc.math cimport INFINITY, copysign, fabs, floor, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcmp, memcpy, memset

include "core/memory.pxi"

include "core/maths/vectors.pxi"
include "core/maths/elementary.pxi"
include "core/maths/rotations.pxi"
include "core/maths/boxes.pxi"
include "core/maths/planes.pxi"
include "core/maths/simd.pxi"

include "core/geometry/triangle.pxi"
include "core/geometry/mesh.pxi"
include "core/geometry/mesh_builder.pxi"
include "core/geometry/box_tree.pxi"

include "core/space/shapes.pxi"
include "core/space/tally.pxi"
include "core/space/neighbourhood.pxi"
include "core/space/pruning.pxi"
include "core/space/query.pxi"
include "core/space/search.pxi"
include "core/space/rays.pxi"
include "core/space/casts.pxi"

include "core/mover/body.pxi"
include "core/mover/support.pxi"
include "core/mover/vertical.pxi"
include "core/mover/horizontal.pxi"
include "core/mover/ground.pxi"
include "core/mover/air.pxi"
include "core/mover/separation.pxi"
include "core/mover/triggers.pxi"
include "core/mover/move.pxi"
include "core/mover/platforms.pxi"

include "core/props/rigid.pxi"
include "core/props/pushing.pxi"
include "core/props/spots.pxi"
include "core/props/box_spots.pxi"
include "core/props/round_spots.pxi"
include "core/props/solver.pxi"
include "core/props/manifold.pxi"
include "core/props/island.pxi"
include "core/props/contacts.pxi"
include "core/props/passes.pxi"
include "core/props/step.pxi"

include "core/api/arguments.pxi"
include "core/api/saving.pxi"
include "core/api/threads.pxi"
include "core/api/collider.pxi"
include "core/api/platform.pxi"
include "core/api/prop.pxi"
include "core/api/trigger.pxi"
include "core/api/hits.pxi"
include "core/api/walkers.pxi"
include "core/api/character.pxi"
include "core/api/world.pxi"

include "core/control/easing.pxi"
include "core/control/look.pxi"
include "core/control/locomotion.pxi"
include "core/control/heading.pxi"
include "core/control/gait.pxi"
include "core/control/feel.pxi"
include "core/control/animation.pxi"
include "core/control/boom.pxi"
include "core/control/rig.pxi"
include "core/control/frames.pxi"
include "core/control/tick.pxi"
include "core/control/controller.pxi"

include "core/api/crowd.pxi"
include "core/api/crowd_batches.pxi"
include "core/api/profiling.pxi"

include "core/drawing/occlusion.pxi"
