"""The interface of MinerU 4, under /v1: uploads become files, and jobs parse files."""
