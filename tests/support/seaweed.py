"""A real S3 server for tests: SeaweedFS on loopback. `weed` must be on PATH."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

_SERVICES = ("master", "volume", "filer", "s3")
_KEYS = {"AWS_ACCESS_KEY_ID": "pagemill", "AWS_SECRET_ACCESS_KEY": "only-for-tests"}


@dataclass
class Seaweed:
    port: int
    process: subprocess.Popen

    @property
    def env(self):
        """What a process needs in order to use this server as S3."""
        endpoint = f"http://127.0.0.1:{self.port}"
        return {**_KEYS, "AWS_ENDPOINT_URL": endpoint, "AWS_REGION": "us-east-1", "AWS_ALLOW_HTTP": "true"}

    def bucket(self, name):
        """An obstore client for the bucket, which is made if need be: SeaweedFS makes one at its first write."""
        config = {key.lower(): value for key, value in self.env.items() if key != "AWS_ALLOW_HTTP"}
        bucket = S3Store(name, config=config, client_options={"allow_http": True}, retry_config={"max_retries": 0})
        bucket.put("first-write", b"x")
        bucket.delete("first-write")
        return bucket


@contextmanager
def run_seaweed(folder):
    """Skips the test where SeaweedFS is not installed, except in CI, where that is a failure."""
    if (weed := shutil.which("weed")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SeaweedFS's `weed` is not on PATH")
    folder.mkdir(parents=True, exist_ok=True)
    flags = [f"{service}.port{kind}" for service in _SERVICES for kind in ("", ".grpc")]
    ports = dict(zip(flags, _free_ports(len(flags)), strict=True))
    command = [
        *(weed, "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=200", "-volume.minFreeSpace=0", "-volume.preStopSeconds=0"),
        "-s3.port.iceberg=0",
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]
    with (folder / "weed.log").open("wb") as log:
        process = subprocess.Popen(command, env={**os.environ, **_KEYS}, cwd=folder, stdout=log, stderr=log)
    try:
        server = Seaweed(ports["s3.port"], process)
        _wait_until_writable(server, folder / "weed.log")
        yield server
    finally:
        process.kill()
        process.wait()
        for port in ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()


def _free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _wait_until_writable(server, log):
    deadline = time.monotonic() + 90
    while True:
        try:
            return server.bucket("ready")
        except (BaseError, OSError):
            assert server.process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.2)
