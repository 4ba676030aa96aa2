"""The socket and the server's process."""

import logging
import os
import socket

import uvicorn
from fastapi import FastAPI

from tarazu.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """A listening socket, or an InputError. Port 0 is any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # An empty host would mean every address, which must be asked for by name.
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        is_name = isinstance(error, socket.gaierror | UnicodeError)
        cause = "no such host" if is_name else os.strerror(getattr(error, "errno", 0)).lower()
        raise InputError(
            f"Cannot listen on {host!r}, port {port}: {cause}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """The address that clients use."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted, and then finish the requests in hand."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tarazu.serve").setLevel(logging.INFO)
    # uvicorn's access log would hold the address asked for, into which a client can put anything.
    config = uvicorn.Config(app, access_log=False, log_level="warning", ws="none", workers=1)
    uvicorn.Server(config).run([listener])
