"""The conversation that every engine puts around a prompt."""

from typing import Any

from pagemill.modes import ModelName


def messages(model: ModelName, image_part: dict[str, Any], prompt: str) -> list[dict[str, Any]]:
    user = {"role": "user", "content": [image_part, {"type": "text", "text": prompt}]}
    if model is ModelName.MINERU:  # As it was trained.
        return [{"role": "system", "content": "You are a helpful assistant."}, user]
    return [user]
