"""NumPy reads an array's header with `ast`, which early releases of Python 3.11 and 3.12 cannot run in two threads."""

import threading

PARSER_LOCK = threading.Lock()
