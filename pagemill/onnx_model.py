"""Loading an ONNX model to run on one core."""

import onnxruntime

from pagemill.onnx_graph import Graph

RELEASE_MEMORY = onnxruntime.RunOptions()
"""Without this, a model keeps what its largest input took, and is quicker for it."""
RELEASE_MEMORY.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")


def load_model(graph: Graph) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # There is a process for each core.
    options.enable_mem_pattern = False  # No two inputs have the same shape.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph.serialised(), options, providers=["CPUExecutionProvider"])
