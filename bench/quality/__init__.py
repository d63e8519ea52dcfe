"""How faithfully Pagemill reads the public corpus. Run it as `python -m bench.quality CORPUS`."""
