"""The levels and lines that several parts of the island share."""

SEA_LEVEL = -2.6
SEABED = -7.0
LAWN_LEVEL = -0.08  # the square is at 0

TERRACE_LEVEL = 3.0
TERRACE_X, TERRACE_Z = (-18.0, 18.0), (-32.0, -16.0)
UNDERCROFT_X = (11.4, TERRACE_X[1])  # the room under its east end

PORCH_LEVEL = 1.8
PORCH_X, PORCH_Z = (-4.4, 4.4), (16.0, 24.0)

COURSE_X = (7.4, 11.0)  # steps, gaps and tunnel, in a line towards the lighthouse
RAMPS_X = (-15.0, -4.0)
STAIRS_X = (-2.6, 2.6)
