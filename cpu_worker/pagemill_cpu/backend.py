"""A CPU worker's tasks: split, fast reading and assembly, each in child processes of its own."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial

from pagemill.errors import BadInput, Misconfigured
from pagemill.modes import ModelName
from pagemill.page_result import PageResult
from pagemill.runtime.process_pool import Aborted, ProcessPool
from pagemill.runtime.store import Missing
from pagemill.status import Stage
from pagemill_cpu import assembly, pages, stages
from pagemill_cpu.notify import notify
from pagemill_cpu.settings import CpuSettings
from pagemill_queue.ledger import MaintenanceTask
from pagemill_queue.service import Service
from pagemill_queue.storage.images import Rendering
from pagemill_queue.worker.job import Interrupted, Job


class CpuBackend:
    def __init__(self, settings: CpuSettings, service: Service) -> None:
        self._settings = settings
        self._service = service
        self._processes = settings.processes()
        if not self._processes:
            raise Misconfigured("Every PAGEMILL_*_PROCESSES is 0, which leaves this worker nothing to do.")
        self._children = {
            stage: ProcessPool(count, partial(stages.prepare, stage), pages.close_sources)
            for stage, count in self._processes.items()
        }
        # A split is so short that its process would idle between a commit and the next claim, so one more stands by.
        self.pools: Mapping[str, int] = {
            stage: 2 * count if stage is Stage.SPLIT else count for stage, count in self._processes.items()
        }
        self.model: ModelName | None = None
        self._running = ExitStack()

    def start(self) -> None:
        self._running.enter_context(
            self._service.sweeping({MaintenanceTask.WEBHOOK: partial(notify, self._settings, self._service)})
        )
        # What the first upload will need: every splitter if there are GPUs to fill, and otherwise one reader.
        first = {Stage.SPLIT: self._processes.get(Stage.SPLIT, 0)} if self._settings.model else {Stage.FAST: 1}
        for stage, count in {**first, Stage.ASSEMBLE: 1}.items():
            if stage in self._children:
                self._children[stage].warm(count)

    def check(self) -> None:
        """Children that have died are started again when they are needed."""

    def perform(self, job: Job) -> None:
        task = self._assemble if job.claim.stage is Stage.ASSEMBLE else self._start_page
        try:
            task(job)
        except Aborted:
            raise Interrupted from None
        except Missing:
            # It may only be that this worker has the wrong store, or that the store is not mounted.
            self._service.store_identity.check()
            raise BadInput("The upload is gone from the store.", "source_missing") from None

    def engine_status(self) -> None:
        return None

    def close(self) -> None:
        for children in self._children.values():
            children.close()
        self._running.close()

    def _start_page(self, job: Job) -> None:
        """A page that needs no model is committed here. Any other is queued for the GPUs."""
        claim, images = job.claim, self._service.images
        file = self._service.sources.open(claim.document, claim.spec)
        cache = job.cache if self._settings.result_cache else None
        work = partial(pages.start_page, file, claim.page, claim.spec.options, self._settings.max_page_pixels, cache)
        outcome, digest = self._children[claim.stage].call(work, claim.seconds, job.aborted)
        if isinstance(outcome, PageResult):
            job.commit(outcome, digest)
            return
        images.put(claim.image, Rendering(outcome, digest))
        if not job.report(partial(self._service.claims.commit_split, claim, len(outcome))):
            images.discard(claim.image)

    def _assemble(self, job: Job) -> None:
        claim, service = job.claim, self._service
        record = service.ledger.record(claim.document)
        if record is None:
            raise Interrupted
        work = partial(assembly.assemble, self._settings.store_location, claim.document, record, claim.attempt)
        outcome = self._children[Stage.ASSEMBLE].call(work, claim.seconds, job.aborted)
        if isinstance(outcome, assembly.PagesLost):
            service.store_identity.check()
            job.report(partial(service.claims.reread, claim, outcome.positions))
        elif not job.report(partial(service.claims.commit_assembly, claim, outcome.summary, outcome.seconds)):
            service.files.delete_outputs(claim.document, claim.attempt)
            service.files.erase_unless_accepted(claim.document)
