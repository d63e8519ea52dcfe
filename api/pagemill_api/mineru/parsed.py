"""A finished document with its pictures, as the export subprocesses read it."""

import json
from functools import lru_cache

from pagemill.page_result import image_data_url, page_of_image
from pagemill_queue.service import Service


class Parsed:
    def __init__(self, service: Service, id: str) -> None:
        self.id = id
        self.document = service.results.document(id)
        self._page = lru_cache(maxsize=1)(lambda number: service.results.page(id, number))

    @property
    def image_names(self) -> list[str]:
        return list(dict.fromkeys(block.image for page in self.document.pages for block in page.blocks if block.image))

    def image(self, name: str) -> bytes:
        return self._page(page_of_image(name)).images[name]

    def image_uri(self, name: str) -> str:
        return image_data_url(name, self.image(name))


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
