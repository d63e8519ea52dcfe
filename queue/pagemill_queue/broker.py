"""Celery carries the ledger's hints to workers. A message may come twice or never, so none is acknowledged or kept."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import structlog
from celery import Celery
from celery.worker.consumer import Consumer
from kombu import Producer, Queue
from kombu.exceptions import KombuError
from redis import RedisError

from pagemill.blocks import Value
from pagemill_queue import keys
from pagemill_queue.connections import RedisAddress

_TASK = "pagemill.work"

log = structlog.get_logger()


class Message(Value):
    worker: str
    task: str
    token: str


class Broker:
    def __init__(self, address: RedisAddress) -> None:
        self._idle_producers: list[Producer] = []
        self._app = _OwnCelery()
        self._app.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            worker_enable_remote_control=False,
            # No limit: the ledger sends a worker only what it has room for.
            worker_prefetch_multiplier=0,
            # Without these options, each message costs two more round trips, and a long task is delivered again.
            **address.celery_config({"ack_emulation": False, "priority_steps": [0], "max_retries": 0}),
        )

    def publish(self, messages: Sequence[Message]) -> None:
        """Never fails: the sweeper publishes again whatever is not claimed."""
        if not messages:
            return
        try:
            producer = self._idle_producers.pop()
        except IndexError:
            producer = Producer(self._app.connection_for_write(), auto_declare=False)
        try:
            for message in messages:
                # Celery's message protocol 2. `send_task` would write the same in three times as long.
                headers = {"task": _TASK, "id": message.token}
                body: tuple[object, ...] = ((message.task, message.token), {}, None)
                producer.publish(body, routing_key=keys.inbox(message.worker), headers=headers, serializer="json")
        except (KombuError, RedisError, OSError) as error:
            log.warning("a message could not be published, and will be sent again", error=str(error))
            producer.connection.collect()
        else:
            self._idle_producers.append(producer)

    def consume(self, worker: str, threads: int, work: Callable[[str, str], None]) -> threading.Thread:
        """Call `work(task, token)` on a Celery threads pool for each message to `worker`, until the process ends."""

        def run(task: str, token: str) -> None:
            work(task, token)

        self._app.task(run, name=_TASK, shared=False)
        self._app.conf.task_queues = [Queue(keys.inbox(worker), no_declare=True)]
        self._app.set_default()
        controller = self._app.WorkController(
            hostname=f"pagemill@{worker}",
            pool_cls="threads",
            concurrency=threads,
            consumer_cls=_PromptConsumer,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        thread = threading.Thread(target=controller.start, name="celery", daemon=True)
        thread.start()
        return thread

    def close(self) -> None:
        while self._idle_producers:
            self._idle_producers.pop().connection.collect()


class _OwnCelery(Celery):  # type: ignore[misc]
    """Takes no loader, backend or broker from the CELERY_* variables, which may be meant for another program."""

    def __init__(self) -> None:
        super().__init__("pagemill", loader="app", backend="disabled", set_as_current=False, fixups=[])

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(url or self.conf["broker_url"], **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(url or self.conf["broker_url"], **options)


class _PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        """Celery backs off to half a minute between tries, which would outlast the outage by as much."""
        return conn.ensure_connection(max_retries=None, interval_start=0.5, interval_step=0.5, interval_max=1)
