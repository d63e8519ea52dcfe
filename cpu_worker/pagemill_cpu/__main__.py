"""`python -m pagemill_cpu`: one CPU worker, configured by its environment."""

from pagemill_cpu.crew import CpuCrew
from pagemill_cpu.settings import CpuSettings
from pagemill_queue.worker import run_worker

run_worker(lambda service: CpuCrew(CpuSettings.load(), service))
