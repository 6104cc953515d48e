"""Ownership of GL objects, which moderngl leaves to us."""

import weakref
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar


class Releasable(Protocol):
    def release(self) -> None: ...


K = TypeVar("K")
T = TypeVar("T", bound=Releasable)


class Owner:
    """Frees what it was given to own, newest first."""

    def __init__(self) -> None:
        self._owned: list[Releasable] = []

    def own(self, resource: T) -> T:
        self._owned.append(resource)
        return resource

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()


class Cache(Generic[K, T]):
    """Keeps so many resources, and frees the least recently used."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: dict[K, T] = {}

    def get(self, key: K, make: Callable[[], T]) -> T:
        self._entries[key] = self._entries.pop(key) if key in self._entries else make()
        if len(self._entries) > self._capacity:
            self._entries.pop(next(iter(self._entries))).release()
        return self._entries[key]

    def release(self) -> None:
        while self._entries:
            self._entries.popitem()[1].release()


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

    def collect(self) -> None:
        while self._orphans:
            self._orphans.pop().release()

    def release(self) -> None:
        while self._entries:
            self._orphans.append(self._entries.popitem()[1][1])
        self.collect()
