"""Many views of a scene in one call, drawn by the core with no GL."""

from fpsgl.sensors.camera import CameraSensor, Views
from fpsgl.sensors.lidar import LidarSensor, Scans

__all__ = ["CameraSensor", "LidarSensor", "Scans", "Views"]
