"""Forks, interrupts, and renderers that are never released."""

import gc
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import pytest

from fpsgl import Mesh
from fpsgl.render import Renderer
from tests.render.studio import ABOVE, RED, colors, flat, floored, middle, showing

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")

PRELUDE = """
import gc, os, signal, threading, moderngl

def make(*arguments):
    from fpsgl.render import Renderer
    return Renderer(*arguments)

def draw(renderer):
    import fpsgl
    scene = fpsgl.Scene()
    scene.add(fpsgl.Mesh.box(), position=(0, 0, -2))
    assert renderer.capture(scene, fpsgl.Camera(), (256, 256)).ids.any()
    return renderer

def own_context():
    return moderngl.create_context(standalone=True, backend="egl")

def in_child(job):
    if not os.fork():
        signal.alarm(20)
        try:
            job()
            print("done", flush=True)
        except Exception as error:
            print(type(error).__name__ if "spawn" in str(error) else repr(error), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0

def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
"""


def run(program):
    done = subprocess.run([sys.executable, "-c", PRELUDE + program], capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@linux_only
def test_a_worker_draws_if_forked_before_the_first_renderer_and_is_told_to_spawn_if_after():
    program = """
in_child(lambda: draw(make()))
in_child(lambda: draw(make(own_context())))
kept = [draw(make())]
in_child(lambda: draw(make()))
in_child(lambda: draw(kept[0]))
in_child(lambda: kept[0].release())
in_child(lambda: (kept.clear(), gc.collect()))
draw(kept[0]).release()
in_child(lambda: draw(make()))
"""
    assert run(program) == ["done", "done", "ContextError", "ContextError", "done", "done", "ContextError"]


@linux_only
def test_a_worker_never_hangs_on_a_context_that_its_parent_made_without_us():
    program = """
ctx = own_context()
in_child(lambda: draw(make()))
in_child(lambda: draw(make(ctx)))
draw(make(ctx))
"""
    assert set(run(program)) <= {"ContextError", "done"}


@linux_only
@pytest.mark.parametrize(
    "drop",
    [
        "draw(make())",
        "draw(make()).ctx.buffer(reserve=8)",
        "draw(make(ctx))",
        "thread = threading.Thread(target=lambda: draw(make())); thread.start(); thread.join()",
    ],
)
def test_dropped_renderers_give_back_their_memory(drop, monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # glibc keeps freed memory in an arena for each thread
    program = f"""
ctx, sizes = own_context(), []
for _ in range(14):
    {drop}
    sizes.append(megabytes())
print(max(sizes[9:]) - max(sizes[:5]))
"""
    assert float(run(program)[0]) < 40  # each holds about 20


def test_dropping_a_renderer_leaves_the_current_context_and_a_borrowed_one_working(renderer):
    borrowed = Renderer().ctx
    buffer = borrowed.buffer(b"kept")
    doomed = [Renderer()]
    colors(doomed[0], floored())
    current = renderer.ctx.buffer(b"mine")
    doomed.clear()
    gc.collect()
    assert current.read() == b"mine"
    assert middle(renderer, showing(flat(RED))) == RED
    with borrowed:
        assert buffer.read() == b"kept"
    renderer.ctx.finish()
    current.release()


def test_a_renderer_compiles_on_any_thread():
    def draw():
        with Renderer() as own:
            return middle(own, showing(flat(RED)))

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(draw).result() == RED


def test_ctrl_c_inside_the_compiler_is_raised_after_it(renderer, monkeypatch):
    helpers = sys.modules[moderngl.Uniform.__module__]
    make_uniform, handler = helpers.make_uniform, signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return make_uniform(*arguments)

    with Renderer(renderer.ctx) as guest:
        with monkeypatch.context() as patch:
            patch.setattr(helpers, "make_uniform", interrupted)
            with pytest.raises(KeyboardInterrupt):
                colors(guest, showing(flat(RED)))
        assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
        assert middle(guest, showing(flat(RED))) == RED


def test_the_frame_after_an_interrupt_at_any_line_is_right(renderer):
    scene, dice = floored(), random.Random(0)
    box = scene.add(Mesh.box(), position=(0, 1, 0))
    scene.add(Mesh.box(), flat(RED, alpha=0.5), position=(2, 1, 0))
    wanted = colors(renderer, scene, ABOVE)

    def count_down(frame, event, _):
        nonlocal lines
        if frame.f_globals["__name__"].startswith("fpsgl.render"):
            lines -= event == "line"
            if lines == 0:
                raise KeyboardInterrupt
            return count_down
        return None

    for _ in range(40):
        lines, tracer = dice.randrange(1, 900), sys.gettrace()
        box.position, extra = (1, 2, 1), scene.add(Mesh.sphere())
        sys.settrace(count_down)
        try:
            with pytest.raises(KeyboardInterrupt):
                colors(renderer, scene, ABOVE)
        finally:
            sys.settrace(tracer)
        box.position = 0, 1, 0
        scene.remove(extra)
        assert np.abs(colors(renderer, scene, ABOVE) - wanted).max() <= 1
