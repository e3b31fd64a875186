"""Who may reach the service: under which names, from which pages, and with what token."""

import socket
from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from bootstrap.core.errors import InputError

TOKEN_VARIABLE = "BOOTSTRAP_TOKEN"
SHORTEST_TOKEN = 16
_MAKE_ONE = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'


class Access:
    """Refuses, before anything listens, a set-up that would let other machines in without a token."""

    def __init__(
        self, address: str = "127.0.0.1", token: str | None = None, names: Iterable[str] = ()
    ) -> None:
        address = address.strip().strip("[]").lower()
        self.address = "127.0.0.1" if address == "localhost" else address
        self.token = (token or "").strip() or None
        self._proxies = {_host_in(name if "//" in name else f"//{name}") for name in names}
        self._exposed = not _is_loopback(self.address)
        if None in self._proxies or any("*" in str(name) for name in self._proxies):
            raise InputError("--allow-host takes one name at a time, such as labels.example.org.")
        if self.token is None and (self._exposed or self._proxies):
            reason = f"--host {address}" if self._exposed else "--allow-host"
            raise InputError(
                f"{reason} lets other machines in, so it needs a token in {TOKEN_VARIABLE}. {_MAKE_ONE}"
            )
        if self.token and len(self.token) < SHORTEST_TOKEN:
            raise InputError(f"{TOKEN_VARIABLE} needs {SHORTEST_TOKEN} characters or more. {_MAKE_ONE}")
        self._names = self._proxies | (
            {self.address, socket.gethostname().lower()} if self._exposed else set()
        )

    def knows_host(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not a bare address."""
        if (name := _host_in(f"//{host}")) is None:
            return False
        return name in self._names or _is_loopback(name) or (self._exposed and _is_address(name))

    def is_own_page(self, origin: str, host: str) -> bool:
        """A proxy may change `Host`, so its own name counts too."""
        return origin.lower() in (
            *(f"{scheme}://{host.lower()}" for scheme in ("http", "https")),
            *(f"https://{name}" for name in self._proxies),
        )

    def admits(self, authorization: str) -> bool:
        """A program sends the token as a bearer's, and a browser as the password of any user."""
        if self.token is None:
            return True
        scheme, _, sent = authorization.partition(" ")
        offered = sent.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        if scheme.lower() == "basic":
            with suppress(ValueError):
                offered = b64decode(sent).partition(b":")[2]
        return compare_digest(offered, self.token.encode(errors="surrogateescape"))


def _host_in(url: str) -> str | None:
    with suppress(ValueError):
        return None if "@" in url else urlsplit(url).hostname
    return None


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name) is not None
    return False


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)
