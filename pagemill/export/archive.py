"""ZIP files whose bytes depend on their content alone."""

import zipfile
from collections.abc import Iterable
from typing import BinaryIO

_COMPRESSED_ALREADY = (".jpg", ".jpeg", ".png", ".gif", ".webp")


def write_archive(out: BinaryIO, files: Iterable[tuple[str, Iterable[bytes]]]) -> None:
    """Each file is a name, and its content in pieces."""
    with zipfile.ZipFile(out, "w") as archive:
        for name, pieces in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            entry.compress_type = zipfile.ZIP_STORED if name.endswith(_COMPRESSED_ALREADY) else zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                file.writelines(pieces)
