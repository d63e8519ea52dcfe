"""The Python client. `AsyncClient` does the work, and `Client` waits for it."""
