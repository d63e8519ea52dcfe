"""The `pagemill` command. Each command imports what it needs when it runs, so that help is instant."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import pagemill
from pagemill.runtime.cpus import use_one_blas_thread
from pagemill_cli.diagnostics.tune import tune
from pagemill_cli.download import download

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # The rich tracebacks print local variables, which may hold a password.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
worker = typer.Typer(no_args_is_help=True, help="Run one kind of worker, for a cluster; or drain and resume one.")

Host = Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The port to listen on.", show_default="8000")]
DataDir = Annotated[
    Path | None, typer.Option(help="Where documents and the queue are kept.", show_default="~/.local/share/pagemill")
]
Server = Annotated[
    str | None,
    typer.Option(metavar="URL", envvar="PAGEMILL_SERVER", help="A running service. Its key is PAGEMILL_API_KEY."),
]
WorkerName = Annotated[str, typer.Argument(metavar="WORKER", help="A worker's id, or a host for all of its workers.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pagemill {pagemill.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn PDFs, images and Office files into Markdown and JSON. Every setting is a PAGEMILL_* variable."""


@app.command()
def serve(host: Host = None, port: Port = None, data_dir: DataDir = None) -> None:
    """Run the API, the dashboard and the workers on this machine."""
    from pagemill_cli.service.serve import run_service

    _override(host=host, port=port, data_dir=data_dir)
    run_service()


@app.command()
def parse(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or s3:// addresses.")],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="A folder or s3:// prefix, for DIR/<stem>/<stem>.md.")
    ],
    format: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Also write html, docx, chunks, tables, csv or zip. Put commas between."),
    ] = None,
    mode: Annotated[str, typer.Option(metavar="NAME", help="auto, fast, hybrid or vlm.")] = "auto",
    pages: Annotated[str | None, typer.Option(metavar="RANGES", help="Such as 1-5,8 or 3-.")] = None,
    password: Annotated[str | None, typer.Option(envvar="PAGEMILL_PASSWORD", help="For encrypted PDFs.")] = None,
    ocr: Annotated[bool, typer.Option("--ocr", help="Ignore the text layer and read the pixels.")] = False,
    page_markers: Annotated[bool, typer.Option("--page-markers", help="Mark where each page starts.")] = False,
    keep_headers: Annotated[bool, typer.Option("--keep-headers", help="Keep running headers and footers.")] = False,
    chunk_size: Annotated[int | None, typer.Option(metavar="N", help="The most characters in a chunk.")] = None,
    chunk_tokens: Annotated[int | None, typer.Option(metavar="N", help="The most tokens in a chunk.")] = None,
    chunk_overlap: Annotated[int | None, typer.Option(metavar="N", help="How much the next chunk repeats.")] = None,
    tokenizer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Counts tokens: a model on Hugging Face, or a tokenizer.json.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Also redo what an earlier run finished.")] = False,
    server: Server = None,
    in_flight: Annotated[int, typer.Option(min=1, help="With --server: documents submitted at a time.")] = 256,
) -> None:
    """Parse files or folders, here or on a service. Run it again to go on after an interruption."""
    from pagemill_cli.batch.formats import Formats
    from pagemill_cli.batch.parser import Request
    from pagemill_cli.batch.start import run_batch

    request = Request(mode, pages, ocr, page_markers, keep_headers, password)
    formats = Formats.choose(format or [], request, chunk_size, chunk_tokens, chunk_overlap, tokenizer)
    raise typer.Exit(run_batch(paths, output, request, formats, server=server, in_flight=in_flight, force=force))


@app.command()
def status(
    server: Server = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep it up to date until Ctrl-C.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Show the queue, the workers and the bottleneck."""
    from pagemill_cli.diagnostics.status import show_status

    show_status(server, watch=watch, as_json=as_json)


@app.command()
def doctor(
    server: Server = None,
    data_dir: DataDir = None,
    verify: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="Compare our blocks for FILE with MinerU's own client's."
        ),
    ] = None,
) -> None:
    """Say what is wrong or slow, and what to change."""
    from pagemill_cli.diagnostics.doctor import examine

    _override(data_dir=data_dir)
    healthy = examine(server)
    if verify:
        from pagemill_cli.diagnostics.verify import verify as matches_mineru

        healthy = matches_mineru(verify) and healthy
    raise typer.Exit(0 if healthy else 1)


@app.command()
def api(host: Host = None, port: Port = None) -> None:
    """Run the API and the dashboard alone, for a cluster."""
    from pagemill.runtime.logs import configure_logs
    from pagemill_api.server import serve
    from pagemill_api.settings import ApiSettings
    from pagemill_cli.service.ports import require_free

    _override(host=host, port=port)
    settings = ApiSettings.load()
    require_free(settings.host, settings.port, "--port")
    configure_logs(settings)
    serve(settings)


@worker.command()
def cpu() -> None:
    """Split pages, read them in mode fast, and assemble documents."""
    from pagemill_cli.service.workers import cpu_children, run_worker

    run_worker(cpu_children)


@worker.command()
def gpu() -> None:
    """Read pages with the model, in several replicas on each GPU."""
    from pagemill_cli.service.workers import gpu_children, run_worker

    run_worker(gpu_children)


@worker.command()
def drain(name: WorkerName, server: Server = None) -> None:
    """Let a worker finish what it holds, and give it no new work."""
    from pagemill_cli.diagnostics.drain import set_drained

    set_drained(name, server, drained=True)


@worker.command()
def resume(name: WorkerName, server: Server = None) -> None:
    """Give a drained worker work again."""
    from pagemill_cli.diagnostics.drain import set_drained

    set_drained(name, server, drained=False)


app.command()(tune)
app.command()(download)
app.add_typer(worker, name="worker")


def _override(**settings: object) -> None:
    """Flags become settings, which is how they reach child processes."""
    os.environ.update({f"PAGEMILL_{name.upper()}": str(value) for name, value in settings.items() if value is not None})


def main() -> None:
    use_one_blas_thread()
    try:
        app(prog_name="pagemill")
    except pagemill.PagemillError as error:
        sys.exit(f"error: {error.message}")
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
