"""The %%warpline cell magic."""

from __future__ import annotations

import os
from typing import Any

from ._recording import Run


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext warpline` calls this, and so does `import warpline` in a notebook."""

    def warpline(line: str, cell: str) -> object:
        """Records the cell and shows the overview. `%%warpline sample-rate=500` adds a setting.

        The recording is left in the variable `warpline_run`.
        """
        return _record_cell(shell, line, cell)

    shell.register_magic_function(warpline, "cell")


def _record_cell(shell: Any, line: str, cell: str) -> object:
    import ast
    import linecache
    import shlex
    import tempfile

    settings: dict[str, object] = {}
    for word in shlex.split(line):
        key, equals, value = word.lstrip("-").partition("=")
        settings[key] = value if equals else True
    source = shell.transform_cell(cell)
    result = None
    # The recorder quotes lines from files, and a cell has none.
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, f"cell-{shell.execution_count}.py")
        with open(path, "w", encoding="utf-8") as file:
            file.write(source)
        linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
        tree = ast.parse(source, path)
        last = tree.body[-1] if tree.body else None
        shown = None
        if isinstance(last, ast.Expr):
            shown = compile(ast.Expression(last.value), path, "eval", dont_inherit=True)
            tree.body.pop()
        statements = compile(tree, path, "exec", dont_inherit=True)
        with Run("cell", settings) as run:
            shell.user_ns["warpline_run"] = run
            exec(statements, shell.user_global_ns, shell.user_ns)
            if shown is not None:
                result = eval(shown, shell.user_global_ns, shell.user_ns)
    print(run.text())
    print(f'More: warpline_run.report("lines"), or warpline view {shlex.quote(os.path.relpath(run.path))}')
    return result
