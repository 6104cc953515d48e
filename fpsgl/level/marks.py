from fpsgl.level.tags import read_tags as read_marks

__all__ = ["read_marks"]
