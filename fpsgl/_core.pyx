"""The compiled core. It is one extension so that everything inlines; each file of core/ has one job."""

cimport cython
from libc.math cimport INFINITY, fabs, floor, isfinite, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcmp, memcpy, memset

include "core/maths/vectors.pxi"
include "core/maths/elementary.pxi"
include "core/maths/rotations.pxi"
include "core/api/arguments.pxi"
