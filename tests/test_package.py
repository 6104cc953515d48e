import subprocess
import sys


def test_importing_every_public_name_loads_no_gl_window_or_audio_library():
    program = "from fpsgl import *; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "fpsgl.level" in loaded
    assert not {"moderngl", "moderngl_window", "glfw", "glcontext", "pyglet", "miniaudio", "slimgui"} & set(loaded)
