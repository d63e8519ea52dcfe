"""API keys: how the operator writes them, and whose a presented one is."""

import hashlib
import hmac
import re
from dataclasses import dataclass

from pydantic import SecretStr

_NAME = re.compile(r"[A-Za-z0-9][\w.@-]{0,63}", re.ASCII)
_SECRET = re.compile(r"[\w.~+/!@#$%^&*-]+=*", re.ASCII)


@dataclass(frozen=True)
class Caller:
    name: str
    """The owner of the documents that this caller sends."""
    admin: bool = False

    @property
    def scope(self) -> str | None:
        """The owner whose documents this caller sees. None is every owner."""
        return None if self.admin else self.name


ANONYMOUS = Caller("anonymous", admin=True)
"""Everyone, on a service that has no keys."""


class Keyring:
    """Keys written as `name:secret,name:secret`. Secrets that share a name share documents, which allows rotation.

    Raises ValueError, whose message holds no secret.
    """

    def __init__(self, api_keys: SecretStr | None, admin_keys: SecretStr | None) -> None:
        keys = [
            *((secret, Caller(name or "default")) for name, secret in _parse(api_keys, "PAGEMILL_API_KEYS")),
            *((secret, Caller(name or "admin", True)) for name, secret in _parse(admin_keys, "PAGEMILL_ADMIN_KEYS")),
        ]
        self._callers = {_digest(secret): caller for secret, caller in keys}
        if len(self._callers) < len(keys):
            raise ValueError("Two keys in PAGEMILL_API_KEYS and PAGEMILL_ADMIN_KEYS have the same secret.")

    def __bool__(self) -> bool:
        return bool(self._callers)

    def find(self, secret: str) -> Caller | None:
        """Compares digests, all of one length, with every key, so that the time taken tells nothing."""
        digest = _digest(secret)
        found = [caller for known, caller in self._callers.items() if hmac.compare_digest(known, digest)]
        return found[0] if found else None


def _parse(written: SecretStr | None, setting: str) -> list[tuple[str, str]]:
    if written is None:
        return []
    entries = [entry.strip() for entry in re.split(r"[,\n]", written.get_secret_value()) if entry.strip()]
    keys = [(name.strip(), secret.strip()) for name, _, secret in (entry.rpartition(":") for entry in entries)]
    if not keys or not all(_NAME.fullmatch(name or "unnamed") and _SECRET.fullmatch(secret) for name, secret in keys):
        raise ValueError(f"{setting}: write keys as name:secret,name:secret, with no spaces or quotes inside them.")
    if sum(not name for name, _ in keys) > 1:
        raise ValueError(f"{setting}: give each key a name, as in alice:secret,bob:secret.")
    return keys


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
