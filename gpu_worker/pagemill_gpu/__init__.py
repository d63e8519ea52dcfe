"""The GPU worker: engines, the models that prompt them, and the guard on their answers."""
