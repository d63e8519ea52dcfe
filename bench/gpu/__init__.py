"""Pages a second on one GPU, replayed: the service beside MinerU's stock client. See `__main__`."""
