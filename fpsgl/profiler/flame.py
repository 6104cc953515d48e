"""A native flame graph by py-spy. It samples this module, run as a program that repeats a pickled route."""

import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from fpsgl._core import Character
from fpsgl.app.errors import UsageError
from fpsgl.profiler.measure import meter_for
from fpsgl.profiler.route import Route

SECONDS, SAMPLES_A_SECOND = 5, 200


def find_py_spy() -> str:
    program = shutil.which("py-spy", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if program is None:
        raise UsageError("--flame needs py-spy: pip install py-spy")
    return program


def record_flame_graph(py_spy: str, body: Character, route: Route) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        job, graph = Path(folder, "route.pickle"), Path(folder, "flame.svg")
        job.write_bytes(pickle.dumps((body, route)))
        options = ["--native", "--rate", str(SAMPLES_A_SECOND), "--output", str(graph)]
        program = [sys.executable, "-P", "-m", __name__, str(job)]
        done = subprocess.run([py_spy, "record", *options, "--", *program], capture_output=True, text=True)
        if not graph.is_file() or not graph.stat().st_size:
            reason = next(iter(done.stderr.strip().splitlines()), f"exit status {done.returncode}")
            raise UsageError(f"py-spy could not sample native code here: {reason}")
        return graph.read_bytes()


if __name__ == "__main__":
    meter, deadline = meter_for(*pickle.loads(Path(sys.argv[1]).read_bytes())), time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        meter.run_plain()
