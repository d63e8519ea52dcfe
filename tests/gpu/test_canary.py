import pytest

from pagemill_gpu.canary import PARAGRAPHS, TITLE, CanaryFailed
from tests.support.scripted import ScriptedEngine, reader_with

TRUTH = "\n\n".join([f"# {TITLE}", *map(" ".join, PARAGRAPHS)])


class LeanEngine(ScriptedEngine):
    def __init__(self, on_lean, on_stock):
        super().__init__(lambda _: on_stock if self.left_because else on_lean)
        self.left_because = None

    def leave_lean_path(self, reason):
        was_lean, self.left_because = not self.left_because, reason
        return was_lean


async def test_a_correct_reading_passes_and_keeps_the_lean_path():
    engine = LeanEngine(TRUTH, "unused")
    await reader_with(engine, model="markdown").canary()
    assert (len(engine.asked), engine.left_because) == (1, None)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("!!!!!!", "only exclamation marks"), ("A fluent invention.", "A fluent invention"), (TRUTH[:200], "Report on")],
)
async def test_a_wrong_reading_fails_with_the_reason(answer, reason):
    with pytest.raises(CanaryFailed, match=reason):
        await reader_with(LeanEngine(answer, answer), model="markdown").canary()


async def test_an_engine_leaves_the_lean_path_if_the_canary_disagrees():
    engine = LeanEngine("Garbage.", TRUTH)
    await reader_with(engine, model="markdown").canary()
    assert (len(engine.asked), engine.left_because) == (2, "the canary disagreed")
