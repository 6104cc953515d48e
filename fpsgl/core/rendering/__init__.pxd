from fpsgl.core.rendering.draw_items cimport *
from fpsgl.core.rendering.draw_order cimport *
from fpsgl.core.rendering.item_culling cimport *
from fpsgl.core.rendering.particles cimport *
from fpsgl.core.rendering.simplifying cimport *
