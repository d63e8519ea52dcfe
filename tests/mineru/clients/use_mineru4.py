"""Parse a file with MinerU 4's client, and print what the client makes of it: URL KEY FILE PAGE_RANGE."""

import json
import sys
from pathlib import Path

from mineru.parser import MinerUApiParser
from mineru.parser.writer import FileBasedDataWriter

url, key, path, page_range = sys.argv[1:]
seen = []
plain = MinerUApiParser(api_url=url, api_key=key).parse(path, page_range=page_range, status_callback=seen.append)
with_images = MinerUApiParser(api_url=url, api_key=key, tier="standard", include_images=True, include_model_output=True)
with_images.parse(path, page_range=page_range).save(FileBasedDataWriter(str(Path("out").resolve())))
print(json.dumps({"markdown": plain.markdown(), "pages": [page.page_idx for page in plain.pages], "seen": seen}))
