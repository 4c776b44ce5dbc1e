"""Runs a PyTorch model for `warpline model`, and notes what it sees. model/Notes.java reads the notes.

Arguments: NOTES MODEL PLATFORM DTYPE ITERATIONS PASSES RUN..., where a run is inputs such as 1x3x8x8:float32,1x5:int64.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
import traceback
from typing import Any, NoReturn

_here = os.path.dirname(os.path.abspath(__file__))
_notes = os.path.abspath(sys.argv[1])


def note(event: str, **facts: Any) -> None:
    with open(_notes, "a", encoding="utf-8") as file:
        file.write(json.dumps({"event": event, **facts}) + "\n")


def fail(stage: str, message: object, **facts: Any) -> NoReturn:
    note("failure", stage=stage, message=str(message), interpreter=sys.executable, **facts)
    sys.exit(1)


def explain(error: BaseException) -> str:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if _is_users(each.filename)]
    return f"{type(error).__name__}: {error}" + (f" (at {frames[-1].filename}:{frames[-1].lineno})" if frames else "")


def _is_users(file: str) -> bool:
    return not (file.startswith(("<", _here, os.path.dirname(os.__file__))) or "-packages" in file)


def need(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except Exception as error:
        fail("framework", explain(error), package=package)


def import_file(path: str) -> Any:
    """As a script would be run, with its own folder on the path, but not as __main__."""
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    name = os.path.basename(path)[: -len(".py")]
    spec: Any = importlib.util.spec_from_file_location(
        name + "_" if name in sys.modules else name, os.path.abspath(path)
    )
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(source: str, torch: Any) -> Any:
    where, _, name = source.rpartition(":")
    if where == "torchvision":
        models = need("torchvision").models
        if name not in models.list_models():
            fail("name", "torchvision has no such model", names=models.list_models())
        # Detection and segmentation models would otherwise download their backbone's weights.
        has_backbone = "weights_backbone" in need("inspect").signature(models.get_model_builder(name)).parameters
        return models.get_model(name, weights=None, **({"weights_backbone": None} if has_backbone else {}))
    found: Any = import_file(where) if where.endswith(".py") else importlib.import_module(where)
    for part in name.split("."):
        if not hasattr(found, part):
            names = [key for key, value in vars(found).items() if callable(value) and not key.startswith("_")]
            fail("name", f"{where} has no {name}", names=names)
        found = getattr(found, part)
    model = found if isinstance(found, torch.nn.Module) else found()
    if not isinstance(model, torch.nn.Module):
        fail("load", f"{name} gave a {type(model).__name__}, not a torch.nn.Module")
    return model


def main(source: str, platform: str, dtype: str, iterations: str, passes: str, *runs: str) -> None:
    os.dup2(2, 1)  # Standard output is for the result, whatever the model prints.
    torch = need("torch")
    if not getattr(sys.modules.get("warpline_layers"), "agent", None):
        fail("hooks", "layers are timed only in CPython 3.8 or later, with the GIL, and without -I, -E or -S")
    if platform == "cuda" and not torch.cuda.is_available():
        fail("device", f"PyTorch {torch.__version__} finds no CUDA device")
    import warpline_runs

    # The model's code sees the working folder, as under `python -c`, and none of these arguments.
    sys.path[:] = [os.getcwd(), *(entry for entry in sys.path if entry != _here)]
    sys.argv[:] = [source]
    device = platform if platform != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    try:
        model = load(source, torch).to(device, getattr(torch, dtype)).train(passes == "backward")
    except Exception as error:
        fail("load", explain(error))
    runner = warpline_runs.Runner(model, device, passes == "backward", note)
    for run in runs:
        try:
            runner.profile(run, int(iterations))
        except Exception as error:
            fail("run", explain(error), inputs=run, **warpline_runs.refuser(error))
    runner.note_parameters()
    runner.note_device(getattr(torch, dtype))


if __name__ == "__main__":
    main(*sys.argv[2:])
