"""One CPU worker."""

if __name__ == "__main__":
    # Imported here because every child process imports this module too, and needs none of these.
    from pagemill_cpu.crew import CpuCrew
    from pagemill_cpu.settings import CpuSettings
    from pagemill_queue.worker import run_worker

    run_worker(lambda service: CpuCrew(CpuSettings.load(), service))
