"""Plain Python work, twenty calls deep."""

from worker import serve


def descend(depth: int) -> int:
    return descend(depth - 1) if depth else sum(len(str(number)) for number in range(200_000))


serve({"Python": lambda: descend(20)})
