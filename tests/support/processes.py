"""Real processes for tests, each in a process group of its own, so that none outlives its test."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import redis

ROOT = Path(__file__).parents[2]


def until(condition, seconds=120, what=None):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what or condition.__code__}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Process:
    def __init__(self, command, log, env=None):
        self.command, self.log, self.env = [str(part) for part in command], log, env
        self._popen = None

    def start(self):
        """Again, if it has run before."""
        self.kill()
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self.command, env=self.env, cwd=ROOT, stdout=log, stderr=log, stdin=subprocess.DEVNULL, process_group=0
            )
        return self

    @property
    def pid(self):
        return self._popen.pid

    @property
    def exit_status(self):
        """None while it runs."""
        return self._popen.poll()

    def family(self):
        """Itself, then its descendants."""
        process = psutil.Process(self.pid)
        return [process, *process.children(recursive=True)]

    def signal(self, number):
        self._popen.send_signal(number)

    def freeze(self):
        os.killpg(self.pid, signal.SIGSTOP)

    def thaw(self):
        os.killpg(self.pid, signal.SIGCONT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def stop(self, seconds=60):
        self._popen.terminate()
        return self._popen.wait(seconds)

    def kill(self):
        """With all its descendants, as when a node is lost."""
        if self._popen is None or self._popen.poll() is not None:
            return
        with suppress(psutil.NoSuchProcess):
            for process in self.family():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self._popen.wait()


class RedisServer(Process):
    def __init__(self, folder, *options, password=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port = folder, free_port()
        login = f":{quote(password, safe='')}@" if password else ""
        self.url = f"redis://{login}127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)
        command = ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--dir", folder, "--save", ""]
        super().__init__([*command, *(["--requirepass", password] if password else []), *options], folder / "redis.log")

    def start(self):
        super().start()
        until(self._answers, what=f"Redis; see {self.log}")
        return self

    def _answers(self):
        assert self.exit_status is None, self.log.read_text()
        with suppress(redis.ConnectionError):
            return self.client.ping()
