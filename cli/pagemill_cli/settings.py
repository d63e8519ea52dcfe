"""Settings of `pagemill worker`."""

from pydantic import Field

from pagemill_queue.settings import WorkerSettings


class ProbeSettings(WorkerSettings):
    host: str = "127.0.0.1"
    """The address that the API, or a worker's probes, listen on."""
    worker_port: int | None = Field(default=None, ge=1, le=65535)
    """Where `pagemill worker` serves /healthz, /readyz and /metrics. Without it, a worker opens no port."""
