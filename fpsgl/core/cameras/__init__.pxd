from fpsgl.core.cameras.collision cimport *
from fpsgl.core.cameras.follow cimport *
from fpsgl.core.cameras.head cimport *
from fpsgl.core.cameras.spring_arm cimport *
