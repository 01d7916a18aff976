"""Keeping the numerical libraries to one thread."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _numerical_libraries() -> ThreadpoolController:
    """The libraries that would start threads of their own. Finding them is slow."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For a ``with`` block. More threads would change the last digits of a measurement."""
    return _numerical_libraries().limit(limits=1)
