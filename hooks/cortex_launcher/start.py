"""Start the resident process, once, however many callers race to."""

import contextlib
import fcntl
import os
import socket
import subprocess

from cortex_launcher.home import socket_path

_LARGEST_LOG = 1 << 20


def private_folder(home: str, name: str) -> str:
    """Make a folder of the home; only the owner can enter either."""
    os.makedirs(home, 0o700, exist_ok=True)
    os.makedirs(f"{home}/{name}", 0o700, exist_ok=True)
    return f"{home}/{name}"


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until its last copy closes; None if another holds it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def engine_lock(home: str) -> int | None:
    return try_lock(private_folder(home, "run") + "/engine.lock")


def engine_command(python: str, home: str, listener: int, lock: int) -> list[str]:
    return [python, "-IXutf8", "-m", "cortex_hooks.service", home, str(listener), str(lock)]


def start_engine(home: str, python: str) -> bool:
    """Start an engine unless one is starting or stopping; say whether this call did.

    The socket is bound here and handed over with the lock. Requests therefore queue while the
    engine starts, and fail at once if it dies.
    """
    lock = engine_lock(home)
    if lock is None:
        return False
    with open(lock, "rb"), socket.socket(socket.AF_UNIX) as listener:
        os.ftruncate(lock, 0)  # the engine writes its process id here
        path = socket_path(home)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        listener.bind(path)
        os.chmod(path, 0o600)
        listener.listen(1024)
        log_path = f"{home}/engine.log"
        if os.path.exists(log_path) and os.path.getsize(log_path) > _LARGEST_LOG:
            os.replace(log_path, log_path + ".1")
        with open(os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
            subprocess.Popen(
                engine_command(python, home, listener.fileno(), lock),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                pass_fds=(listener.fileno(), lock),
                start_new_session=True,
            )
    return True
