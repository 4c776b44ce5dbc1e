"""Records a part of itself, with no launcher."""

import warpline  # type: ignore[import-not-found]

with warpline.record(quiet=True) as run, warpline.range("step"):
    pass
print(run.sql("SELECT name FROM ranges"))
