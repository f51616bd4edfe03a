"""From launch to the window, and to the first red curve: with an empty kernel cache, then with a full one."""

import os
import subprocess
import sys
import tempfile
import time

from timing import row, table

LAUNCH = """
import sys, time
from bpfit import cli
from bpfit.gui.canvas.widget import Canvas

def paint(canvas, event, usual=Canvas.paintEvent):
    usual(canvas, event)
    print(time.time())
    if canvas.window().experiment.fit:
        canvas.window().close()

Canvas.paintEvent = paint
cli.main([])
"""

if __name__ == "__main__":
    table("Launch", "Window, s", "First red curve, s")
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"NUMBA_CACHE_DIR": home, "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        for name in ("The very first", "Later ones"):
            start = time.time()
            paints = subprocess.check_output([sys.executable, "-c", LAUNCH], env=environment).split()
            row(name, float(paints[0]) - start, float(paints[-1]) - start)
