"""Real servers on loopback: PostgreSQL with pgvector, and rclone for WebDAV and S3."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from world import ROOT, eventually


def program(name):
    found = shutil.which(name, path=f"{ROOT}/.cache/servers/bin:{os.environ['PATH']}")
    if not found:
        pytest.skip(f"there is no {name}; .ci/run installs it")
    return Path(found).resolve()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
        try:
            eventually(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None, f"{command[0]} did not start"
            yield process
        finally:
            process.terminate()


class Postgres:
    def __init__(self, *, durable=False):
        self._programs, self._numbers = program("initdb").parent, itertools.count()
        self._folder, self.port = Path(tempfile.mkdtemp(prefix="cortex-pg-")), free_port()
        self._settings = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c shared_buffers=512MB"
        self._settings += "" if durable else " -c fsync=off"
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=cortex", "--encoding=UTF8")
        self.control("start")

    def control(self, action):
        log = self._folder / "log"
        self._run("pg_ctl", action, "--mode=fast", f"--log={log}", f"--options={self._settings}")

    def database(self):
        """The URL of a new one."""
        server, name = f"postgresql://cortex@127.0.0.1:{self.port}", f"d{next(self._numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            sql = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
            if not connection.execute(sql).fetchone():
                pytest.skip("this PostgreSQL has no pgvector; .ci/run installs one that has")
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def close(self):
        self.control("stop")
        shutil.rmtree(self._folder)

    def _run(self, name, *arguments):
        command = [self._programs / name, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
