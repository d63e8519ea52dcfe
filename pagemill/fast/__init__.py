"""Mode `fast`: reading a page on a CPU. `reader` is the way in; `ocr` also serves GPU workers, so keep this empty."""
