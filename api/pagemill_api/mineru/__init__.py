"""MinerU's HTTP interfaces, translated onto Pagemill's documents, limits and keys."""
