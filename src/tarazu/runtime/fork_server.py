"""Importing the libraries once for a whole DVC run, though each stage is a new command.

A run's first stage leaves a server behind, which imports them and then waits. Later stages hand it
their arguments and standard streams, and it forks a process for each. It has no stage's code or
data loaded, so a stage does just what it would have done alone.
"""

import gc
import hashlib
import json
import os
import select
import signal
import socket
import struct
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

IDLE_SECONDS = 60  # DVC may live on, inside a notebook or a queue's worker.
GRACE_SECONDS = 10  # For an interrupted stage to clean up in.

_STREAMS = (0, 1, 2)
_MESSAGE_BYTES = 65_536


def hand_over(arguments: Sequence[str], preload: str) -> Sequence[str]:
    """Return in the process that is to run a stage, with that stage's arguments.

    `preload` names the module that imports the libraries, of which none may be loaded yet. A
    command whose stage ran in a fork exits as that did.
    """
    # On macOS a fork is unsafe once the system's numerical libraries are loaded.
    if sys.platform == "linux" and "DVC_STAGE" in os.environ:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as channel:
            address = _address(dvc := _dvc_process())
            if channel.connect_ex(address):
                channel.bind(address)  # refused while another server is still importing
                if not os.fork():
                    return _serve(channel, dvc, preload)
            elif _is_same_user(channel):
                _run_in_fork(channel, arguments)
    return arguments


def _dvc_process() -> int:
    """Our parent, or the one above it where a shell stays in between."""
    parent = os.getppid()
    if os.fsencode(sys.argv[0]) not in Path(f"/proc/{parent}/cmdline").read_bytes():
        return parent
    return int(Path(f"/proc/{parent}/stat").read_bytes().rpartition(b")")[2].split()[1])


def _address(dvc: int) -> str:
    """One for each run and each setting that an import could depend on. It is not a file."""
    run = dvc, Path("/proc/self/ns/pid").readlink(), Path.cwd(), Path().stat().st_ino
    interpreter = sys.executable, sys.orig_argv[: -len(sys.argv)], sys.path
    environment = sorted(os.environ.items() - _dvc_variables().items())
    return "\0tarazu-" + hashlib.sha256(ascii((run, interpreter, environment)).encode()).hexdigest()


def _dvc_variables() -> dict[str, str]:
    """These name the stage and the experiment, so they go with each request."""
    return {name: value for name, value in os.environ.items() if name.startswith("DVC_")}


def _is_same_user(channel: socket.socket) -> bool:
    _, user, _ = struct.unpack("iII", channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return user == os.geteuid()


def _run_in_fork(server: socket.socket, arguments: Sequence[str]) -> NoReturn:
    """Raises OSError if the server leaves with the request unread."""
    # Ctrl-C reaches the fork too. If that does not end it, the alarm ends us, and so it.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: signal.alarm(GRACE_SECONDS))
    try:
        socket.send_fds(server, [json.dumps([arguments, _dvc_variables()]).encode()], _STREAMS)
        status = server.recv(_MESSAGE_BYTES)
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    if not status:
        sys.exit("ERROR: the process that started this stage was killed. Run the command again.")
    os._exit(int(status))


def _serve(listener: socket.socket, dvc: int, preload: str) -> list[str]:
    """Return only in a fork. The server ends with DVC, or once it is idle."""
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(Exception):  # whatever stops the server, stages can still run alone
        # Whoever reads DVC's output waits until nothing holds these open.
        _take_streams([os.open(os.devnull, os.O_RDWR) for _ in _STREAMS])
        import_module(preload)
        gc.freeze()
        listener.listen()
        while _is_called(listener, dvc):
            with listener.accept()[0] as caller:
                if _is_same_user(caller) and (arguments := _fork_for(caller)) is not None:
                    signal.signal(signal.SIGINT, on_interrupt)
                    return arguments
    os._exit(1)


def _is_called(listener: socket.socket, dvc: int) -> bool:
    deadline = time.monotonic() + IDLE_SECONDS
    while time.monotonic() < deadline:
        if select.select([listener], [], [], 0.1)[0]:
            return True
        # These raise once DVC, or a temporary experiment's folder, has gone.
        os.kill(dvc, 0)
        Path.cwd()
    return False


def _fork_for(caller: socket.socket) -> list[str] | None:
    """Return the caller's arguments in the fork, and None in the server once the fork has ended."""
    request, streams, _, _ = socket.recv_fds(caller, _MESSAGE_BYTES, len(_STREAMS))
    if not (fork := os.fork()):
        arguments, variables = json.loads(request)
        _start_afresh(variables, streams)
        caller.detach()  # left open, so that the caller outlasts the stage if the server dies
        return arguments
    for stream in streams:
        os.close(stream)
    while not (ended := os.waitpid(fork, os.WNOHANG))[0]:
        if select.select([caller], [], [], 0.002)[0]:  # it has hung up, so it was killed
            os.kill(fork, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(ended[1])
    caller.send(b"%d" % (status if status >= 0 else 128 - status))  # a signal, as shells put it
    return None


def _start_afresh(variables: dict[str, str], streams: Sequence[int]) -> None:
    for name in _dvc_variables():
        del os.environ[name]
    os.environ.update(variables)
    _take_streams(streams)
    if random := sys.modules.get("numpy.random"):  # unlike Python's, a fork does not reseed it
        random.seed()


def _take_streams(descriptors: Sequence[int]) -> None:
    for descriptor, stream in zip(descriptors, _STREAMS, strict=True):
        os.dup2(descriptor, stream)
        os.close(descriptor)
