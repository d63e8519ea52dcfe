"""The interface of MinerU 2 and 3: a form goes in, and JSON or a ZIP comes out."""
