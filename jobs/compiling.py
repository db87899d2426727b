"""Tells when numba compiles a kernel. The first use of a feature would otherwise look like a hang."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core import event


class _Counter(event.Listener):
    def __init__(self, report: Callable[[int], object]) -> None:
        self.report, self.nesting, self.kernels = report, 0, 0

    def on_start(self, _event: event.Event) -> None:
        self.nesting += 1
        if self.nesting == 1:
            self.kernels += 1
            self.report(self.kernels)

    def on_end(self, _event: event.Event) -> None:
        self.nesting -= 1


def counting_kernels(report: Callable[[int], object]) -> AbstractContextManager:
    """Within it, `report` gets the number of each kernel that is not in the cache, from 1."""
    return event.install_listener("numba:compile", _Counter(report))
