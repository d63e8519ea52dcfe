"""Runs a rendered chart's containers as local processes, with their own commands, variables and probes.

Only places change: a port becomes a free one on loopback, a Service's name becomes that address, and a volume becomes
a folder. A name that no Service has, or a variable that no Secret has, breaks here as it would in a cluster.
"""

import base64
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.chart import selects
from tests.support.processes import ROOT, Process, free_port, until
from tests.support.tools import need

_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# In a pod, these have a loopback to themselves.
_SEAWEED_PORTS = [
    *(f"{name}.port{kind}" for name in ("master", "volume", "filer") for kind in ("", ".grpc")),
    "s3.port.grpc",
]


class LocalPods:
    def __init__(self, manifest, folder):
        self.manifest, self.folder = manifest, folder
        self.ports = {
            part: {port["containerPort"]: free_port() for port in manifest.container(part).get("ports", [])}
            for part in manifest.pods
        }
        self._addresses = dict(self._service_addresses())
        self._running = []

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        for pod in self._running:
            pod.kill()
            if failure:
                print(f"--- {pod.log.name}\n{pod.log.read_text()[-4000:]}")
        for port in (port for pod in self._running for port in pod.ports):
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()

    def start(self, part):
        self._running.append(LocalPod(self, part).start())
        return self._running[-1]

    def secret(self, name, key):
        [secret] = [found for found in self.manifest.all("Secret") if found["metadata"]["name"] == name]
        return base64.b64decode(secret["data"][key]).decode()

    def resolve(self, text):
        """With each Service's `name:port` replaced."""
        return re.sub(r"[\w.-]+:\d+", lambda found: self._addresses.get(found[0], found[0]), text)

    def local_port(self, part, port):
        """`port` is a container's, by name or number."""
        [number] = [p["containerPort"] for p in self.manifest.container(part)["ports"] if port in p.values()]
        return self.ports[part][number]

    def _service_addresses(self):
        for service in self.manifest.all("Service"):
            selector = {"matchLabels": service["spec"]["selector"]}
            [part] = [part for part, pod in self.manifest.pods.items() if selects(selector, pod)]
            for port in service["spec"]["ports"]:
                for name in ("{name}", "{name}.{namespace}.svc"):
                    address = f"{name.format(**service['metadata'])}:{port['port']}"
                    yield address, f"127.0.0.1:{self.local_port(part, port['targetPort'])}"


class LocalPod(Process):
    def __init__(self, pods, part):
        self._pods, self._part = pods, part
        self._spec, self._container = pods.manifest.pods[part]["spec"], pods.manifest.container(part)
        self._mounts = {mount["mountPath"]: self._volume(mount["name"]) for mount in self._container["volumeMounts"]}
        self._variables, self._addresses = {}, {}
        for entry in self._container["env"]:
            source = entry.get("valueFrom", {}).get("secretKeyRef")
            self._variables[entry["name"]] = pods.secret(**source) if source else self._expand(entry["value"])

        command = [self._expand(word) for word in self._container["command"] + self._container.get("args", [])]
        self.ports = list(pods.ports[part].values())
        if command[0] in ("weed", "redis-server"):
            need(command[0])
        if command[0] == "weed":
            inner = {flag: free_port() for flag in _SEAWEED_PORTS}
            command += [f"-{flag}={port}" for flag, port in inner.items()]
            self.ports += inner.values()
            self._addresses["127.0.0.1:9333"] = f"127.0.0.1:{inner['master.port']}.{inner['master.port.grpc']}"
        super().__init__(command, pods.folder / f"{part}.log", {"PATH": _PATH, **self._variables})

    def passes(self, probe):
        """Whether `startupProbe`, `readinessProbe` or `livenessProbe` passes now. One that is not given does."""
        with suppress(OSError, httpx.TransportError):
            match self._container.get(probe):
                case None:
                    return True
                case {"httpGet": {"path": path, "port": port}}:
                    return self.get(port, path).is_success
                case {"tcpSocket": {"port": port}}:
                    socket.create_connection(("127.0.0.1", self._pods.local_port(self._part, port))).close()
                    return True
                case {"exec": {"command": command}}:
                    return self._execute(command)
        return False

    def get(self, port, path, **options):
        url = f"http://127.0.0.1:{self._pods.local_port(self._part, port)}{path}"
        return httpx.get(url, trust_env=False, timeout=60, **options)

    def wait_until_ready(self):
        if hook := self._container.get("lifecycle", {}).get("postStart"):
            assert self._execute(hook["exec"]["command"])

        def is_ready():
            assert self.exit_status is None, self.log.read_text()
            return self.passes("startupProbe") and self.passes("readinessProbe")

        until(is_ready, 240, f"{self._part} to be ready")
        assert self.passes("livenessProbe")

    def evict(self):
        """Its exit status. Raises if it outstays its grace period."""
        return self.stop(self._spec.get("terminationGracePeriodSeconds", 30))

    def _execute(self, command):
        """Whether it succeeds."""
        words = [self._local(word) for word in command]
        return subprocess.run(words, env=self.env, capture_output=True, check=False).returncode == 0

    def _volume(self, name):
        [volume] = [volume for volume in self._spec["volumes"] if volume["name"] == name]
        folder = self._pods.folder / volume.get("persistentVolumeClaim", {}).get("claimName", f"{self._part}-{name}")
        folder.mkdir(exist_ok=True)
        return folder

    def _local(self, text):
        # A whole word, or the value of a -flag=value.
        flag, value = re.fullmatch(r"(-[\w.]+=|)(.*)", text, re.DOTALL).groups()
        places = {"0.0.0.0": "127.0.0.1", **{str(old): str(new) for old, new in self._pods.ports[self._part].items()}}
        value = places.get(value, value)
        for path, folder in self._mounts.items():
            # A test may pass a real path, which can lie under /tmp too.
            if Path(value).is_relative_to(path) and not any(map(Path(value).is_relative_to, (ROOT, self._pods.folder))):
                value = str(folder / Path(value).relative_to(path))
                break
        for inside, here in self._addresses.items():
            value = value.replace(inside, here)
        return flag + self._pods.resolve(value)

    def _expand(self, text):
        """As the kubelet does: $(NAME) is an earlier variable, and $$ is $."""
        return re.sub(
            r"\$\$|\$\((\w+)\)", lambda found: self._variables[found[1]] if found[1] else "$", self._local(text)
        )
