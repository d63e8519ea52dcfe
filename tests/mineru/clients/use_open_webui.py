"""Parse a file with Open WebUI's loader, by MinerU 4's interface and then by the older one: URL KEY FILE."""

import json
import sys

from open_webui.retrieval.loaders.mineru import MinerULoader

url, key, path = sys.argv[1:]
loader = MinerULoader(path, api_mode="local", api_url=url, api_key=key)
# It would always choose the newer interface, so the older is called by name.
documents = [*loader.load(), *loader._load_local_api()]
print(json.dumps([{"text": document.page_content, **document.metadata} for document in documents]))
