"""Parameters that several routes take."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class StrictQuery(BaseModel):
    """A parameter that is misspelt or misplaced is refused, and not passed over in silence."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, frozen=True)


class WaitQuery(StrictQuery):
    wait: Annotated[float, Field(ge=0, le=3600, allow_inf_nan=False)] = 0
    """Seconds to wait for the document to end."""
