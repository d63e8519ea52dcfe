"""Every name that a program may rely on, one a line. Run as a module, it adds the new ones to `interface.txt`."""

import dataclasses
import enum
import inspect
import json
from pathlib import Path

import typer
import yaml
from pydantic import BaseModel

import pagemill
from pagemill.client.asynchronous import UploadOptions
from pagemill_api.app import create_app
from pagemill_api.settings import ApiSettings
from pagemill_cli import catalogue, main
from tests.support.processes import ROOT

RECORD = Path(__file__).with_name("interface.txt")


def promised():
    return set(RECORD.read_text().splitlines())


def present(data_dir):
    # The address is never connected to: the app is only asked to describe itself.
    app = create_app(ApiSettings(redis_url=f"unix://{data_dir}/none.sock", data_dir=data_dir))
    chart_values = yaml.safe_load((ROOT / "helm/pagemill/values.yaml").read_text())
    return {
        *_routes(app),
        *_schemas("result", json.loads((ROOT / "docs/document.schema.json").read_text())),
        *_commands(typer.main.get_command(main.app), "pagemill"),
        *(f"setting {name}" for name in catalogue.variables()),
        *_python_names(),
        *_values(chart_values, "chart "),
    }


def _routes(app):
    for route in app.routes:
        yield from (f"route {method} {route.path}" for method in getattr(route, "methods", ()))
    description = app.openapi()
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            route = f"route {method.upper()} {path}"
            yield from (f"{route} {parameter['name']}" for parameter in operation.get("parameters", ()))
            for content in operation.get("requestBody", {}).get("content", {}).values():
                yield from (f"{route} {field}" for field in content.get("schema", {}).get("properties", ()))
    yield from _schemas("field", {"$defs": description["components"]["schemas"]})


def _schemas(label, root):
    for name, schema in {root.get("title"): root, **root["$defs"]}.items():
        yield from (f"{label} {name}.{member}" for member in [*schema.get("properties", ()), *schema.get("enum", ())])


def _commands(command, path):
    yield f"command {path}"
    for parameter in command.params:
        yield from (f"command {path} {flag}" for flag in [*parameter.opts, *parameter.secondary_opts])
    for name, child in getattr(command, "commands", {}).items():
        yield from _commands(child, f"{path} {name}")


def _python_names():
    yield from (f"python upload option {name}" for name in UploadOptions.__annotations__)
    for name in pagemill.__all__:
        yield f"python {name}"
        value = getattr(pagemill, name)
        if not inspect.isclass(value):
            continue
        if issubclass(value, BaseModel):
            yield from (f"python {name}.{field}" for field in value.model_fields)
        elif issubclass(value, enum.Enum):
            yield from (f"python {name}.{member}" for member in value.__members__)
        elif dataclasses.is_dataclass(value):
            yield from (f"python {name}.{field.name}" for field in dataclasses.fields(value))
        for attribute, member in vars(value).items():
            if attribute.startswith(("_", "model_")) and attribute != "__init__":
                continue
            yield f"python {name}.{attribute}"
            if inspect.isfunction(member):
                arguments = list(inspect.signature(member).parameters)[1:]
                yield from (f"python {name}.{attribute}({argument})" for argument in arguments)


def _values(values, prefix):
    for name, value in values.items():
        yield f"{prefix}{name}"
        if isinstance(value, dict):
            yield from _values(value, f"{prefix}{name}.")


if __name__ == "__main__":
    import tempfile

    with tempfile.TemporaryDirectory() as scratch:
        RECORD.write_text("\n".join(sorted(promised() | present(Path(scratch)))) + "\n")
