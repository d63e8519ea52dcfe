"""`pagemill parse`: many inputs, through local processes or a service, to a tree of outputs."""
