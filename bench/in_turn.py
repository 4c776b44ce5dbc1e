"""in_turn.py FILE MODULES SCRIPT [ARGS]: imports the modules, makes FILE, and runs the script once FILE is gone.

Imports take longer than the workloads do, so contenders import side by side and then use the GPU one at a time.
"""

import importlib
import runpy
import sys
import time
from pathlib import Path

turn = Path(sys.argv[1])
for module in sys.argv[2].split(","):
    importlib.import_module(module)
turn.touch()
while turn.exists():
    time.sleep(0.1)
sys.argv = sys.argv[3:]
runpy.run_path(sys.argv[0], run_name="__main__")
