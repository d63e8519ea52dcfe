"""Loaded by every real client's Python: it may reach loopback and nothing else, such as its vendor's cloud."""

import os
import sys


def _only_loopback(event, args):
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        # Not an exception, which the client might swallow.
        print(f"The client tried to reach {host!r}.", file=sys.stderr, flush=True)
        os._exit(99)


sys.addaudithook(_only_loopback)
