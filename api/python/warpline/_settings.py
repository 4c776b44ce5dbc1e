from __future__ import annotations

import os
from typing import Mapping

from ._command import Conversation


def configure(
    *,
    launch_blocking: bool | None = None,
    env: Mapping[str, object] | None = None,
    preset: str | None = None,
    **settings: object,
) -> None:
    """Applies the settings files to this process, and then these settings, which are flags with _ for -.

    Call it before CUDA or OpenCL starts: after that, a change that they would not see is a WarplineError.
    """
    conversation = Conversation("configure", dict(settings, launch_blocking=launch_blocking, env=env, preset=preset))
    conversation.close()
    os.environ.update(conversation.changes)
