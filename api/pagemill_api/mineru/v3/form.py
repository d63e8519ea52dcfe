"""The text fields of MinerU's form. Those that are not here are ignored, `server_url` among them."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from pagemill.errors import BadInput
from pagemill_api.mineru.records import TaskOutputs
from pagemill_api.mineru.routing import invalid

_LAST_PAGE_ID = 99999


class TaskForm(TaskOutputs):
    backend: str = Field(default="hybrid-engine", max_length=100)
    """Any name. It means mode `auto`, unless PAGEMILL_MINERU_BACKENDS maps it."""
    parse_method: Literal["auto", "txt", "ocr"] = "auto"
    """`ocr` ignores the text layer."""
    start_page_id: int = Field(default=0, ge=0, le=10**8)
    """From 0."""
    end_page_id: int = Field(default=_LAST_PAGE_ID, le=10**8)
    """From 0, and included. A negative one is the last page."""
    client_side_output_generation: bool = False

    @field_validator("parse_method", mode="before")
    @classmethod
    def _any_case(cls, typed: str) -> str:
        return typed.lower()

    @property
    def pages(self) -> str | None:
        """As Pagemill writes them."""
        to_the_end = not 0 <= self.end_page_id < _LAST_PAGE_ID
        if to_the_end and not self.start_page_id:
            return None
        return f"{self.start_page_id + 1}-{'' if to_the_end else self.end_page_id + 1}"

    @property
    def outputs(self) -> TaskOutputs:
        chosen = self.model_dump(include=set(TaskOutputs.model_fields))
        if self.client_side_output_generation:
            chosen |= dict.fromkeys(("return_md", "return_content_list"), False)
            chosen |= dict.fromkeys(("return_middle_json", "return_model_output", "return_images"), True)
        return TaskOutputs(**chosen)


def parse_form(typed: Iterable[tuple[str, str]]) -> TaskForm:
    """An empty field counts as left out."""
    try:
        form = TaskForm.model_validate({name: value.strip() for name, value in typed if value.strip()})
    except ValidationError as error:
        raise invalid(error.errors()) from None
    if 0 <= form.end_page_id < form.start_page_id:
        raise BadInput("end_page_id: it comes before start_page_id.", "invalid_option")
    return form


def form_schema() -> dict[str, Any]:
    """Written out, because FastAPI would read a form that it knew of to its end before calling us."""
    files = {"type": "array", "items": {"type": "string", "format": "binary"}}
    fields = {"files": files, **TaskForm.model_json_schema()["properties"]}
    schema = {"type": "object", "properties": fields, "required": ["files"]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
