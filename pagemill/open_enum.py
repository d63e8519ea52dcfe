"""Sets of names that a later version may add to."""

from enum import StrEnum
from typing import Self


class OpenEnum(StrEnum):
    """Accepts a name that it does not list, so that a client can read the replies of a newer server.

    Code that takes a name from a person must check `is_known`.
    """

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        member = str.__new__(cls, value)
        member._name_, member._value_ = value.upper(), value
        return member

    def __reduce_ex__(self, _protocol: object) -> tuple[type[Self], tuple[str]]:
        """By value. Early releases of Python 3.11 pickle a member by its name, and cannot find an unlisted one."""
        return type(self), (self.value,)

    @property
    def is_known(self) -> bool:
        return self in list(type(self))
