"""Parse FILE with LightRAG's loader, which reads the MINERU_* variables, and print the document that it builds."""

import asyncio
import dataclasses
import json
import sys
from pathlib import Path

from lightrag.parser.external.mineru import MinerUIRBuilder, MinerURawClient

path, raw = Path(sys.argv[1]), Path("raw")
asyncio.run(MinerURawClient().download_into(raw, path))
document = MinerUIRBuilder().normalize_from_workdir(raw, document_name=path.name)
print(json.dumps(dataclasses.asdict(document), default=str))
