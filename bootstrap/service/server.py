"""Runs the app on uvicorn."""

import socket

import uvicorn
from fastapi import FastAPI

from bootstrap.core.errors import InputError

SHUTDOWN_SECONDS = 10


def listen(address: str, port: int) -> socket.socket:
    """Bound here, not by uvicorn, so that a port in use is a plain error and port 0 can be read back."""
    try:
        bound = socket.create_server(
            (address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET
        )
    except OSError as error:
        cause = str(error.strerror or error).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {address}, port {port}: {cause}. Change --port or --host."
        ) from None
    # Connections inherit this. Without it, each small answer waits 40 ms for the client's acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


def make_server(app: FastAPI) -> uvicorn.Server:
    # No access log: a page's address may hold a user's text.
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
    )
