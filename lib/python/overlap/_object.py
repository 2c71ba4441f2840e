"""What all objects of a context have in common."""

from __future__ import annotations

from typing import Any, TypeVar

from ._errors import ArgumentError
from ._group import Group, Resource

Self = TypeVar("Self", bound="Closable")


class Closable:
    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


class Object(Closable):
    _group: Group
    _resource: Resource | None = None

    @property
    def closed(self) -> bool:
        return not (self._resource and self._resource.open and self._group.open)

    @property
    def _live(self) -> Resource:
        if self._resource is None or self.closed:
            raise ArgumentError(f"the {type(self).__name__} is closed")
        return self._resource

    @property
    def _pointer(self) -> int:
        return self._live.pointer if self._group.pointer else 0

    def close(self) -> None:
        """Collective. Objects may be closed in any order, and more than once."""
        if self._resource:
            self._group.release([self._resource])
            self._resource = None
