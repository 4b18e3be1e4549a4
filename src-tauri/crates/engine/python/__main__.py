"""The host of one Python pack. It needs CPython 3.9 and its standard library."""

import json
import sys

if sys.version_info < (3, 9):
    sys.exit("Python packs need Python 3.9 or newer. Set `python` in the config.")

if sys.argv[1] == "discover":
    from _pegboard_host.installed import packs

    print("\n" + json.dumps(packs()))
elif sys.argv[1] == "check":
    from _pegboard_host.check import check

    print("\n" + json.dumps(check(sys.stdin.buffer.read())))
else:
    from _pegboard_host.serving import serve

    serve()
