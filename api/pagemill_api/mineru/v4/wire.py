"""Shapes that several of MinerU 4's routes share."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import ConfigDict, Field

from pagemill.blocks import Value

T = TypeVar("T")

Tier = Literal["flash", "basic", "standard", "advanced"]
Order = Literal["asc", "desc"]
Name = Annotated[str, Field(min_length=1, max_length=1000)]


class Body(Value):
    """As in MinerU, an unknown field is refused."""

    model_config = ConfigDict(extra="forbid")


class Listing(Value, Generic[T]):
    object: Literal["list"] = "list"
    data: tuple[T, ...]


class PagedListing(Listing[T], Generic[T]):
    first_id: str | None
    last_id: str | None
    has_more: bool

    @classmethod
    def of(cls, entries: Iterable[T], limit: int, id: Callable[[T], str]) -> Self:
        found = tuple(islice(entries, limit + 1))
        data = found[:limit]
        first, last = (id(data[0]), id(data[-1])) if data else (None, None)
        return cls(data=data, first_id=first, last_id=last, has_more=len(found) > limit)
