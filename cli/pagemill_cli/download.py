"""`pagemill download`: fetch the model's weights for a machine with no network."""

from pathlib import Path
from typing import Annotated

import typer

from pagemill_cli.console import out


def download(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder to fill, in place of the hub's cache.")
    ] = None,
) -> None:
    """Fetch the weights of PAGEMILL_MODEL from PAGEMILL_HUB, for offline use."""
    from pagemill_gpu import weights
    from pagemill_gpu.settings import GpuSettings

    settings = GpuSettings.load()
    if output is None:
        out.print(f"The weights are in {weights.locate(settings, download=True)}.")
    else:
        folder = weights.fetch(settings, output).resolve()
        out.print(f"Use them with PAGEMILL_MODEL={settings.model} PAGEMILL_WEIGHTS={folder}")
