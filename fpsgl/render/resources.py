"""Ownership of GL objects, which moderngl leaves to us."""

import weakref
from collections.abc import Callable
from functools import cached_property
from typing import Generic, Protocol, TypeVar


class Releasable(Protocol):
    def release(self) -> None: ...


T = TypeVar("T", bound=Releasable)


class Owner:
    """Frees what it was given to own, newest first."""

    @cached_property
    def _owned(self) -> list[Releasable]:
        return []

    def own(self, resource: T) -> T:
        self._owned.append(resource)
        return resource

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()


class WeakCache(Generic[T]):
    """A resource for each living object, by identity.

    The garbage collector may run on any thread, or with another context current, so freeing waits for `collect`.
    """

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[object], T]] = {}
        self._orphans: list[T] = []

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: object, make: Callable[[], T]) -> T:
        number, entries, orphans = id(key), self._entries, self._orphans
        if number not in entries:
            entries[number] = weakref.ref(key, lambda _: orphans.append(entries.pop(number)[1])), make()
        return entries[number][1]

    def drop(self, key: object) -> None:
        self._orphans.append(self._entries.pop(id(key))[1])

    def collect(self) -> None:
        while self._orphans:
            self._orphans.pop().release()

    def release(self) -> None:
        while self._entries:
            self._orphans.append(self._entries.popitem()[1][1])
        self.collect()
