"""The process that `scratch.start` runs in the copy, with a Request as JSON."""

import gc
import json
import os
import sys
from dataclasses import asdict
from threading import Thread

from tarazu.errors import InputError
from tarazu.review.tuning.scratch import INTERRUPTED, Request


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(INTERRUPTED)


def _main(request: Request) -> None:
    gc.disable()  # imports make many objects and no garbage
    from tarazu.review.layout import print_blocks, print_json
    from tarazu.review.tuning.pipeline import show_running_stages
    from tarazu.review.tuning.search import result_blocks, search

    gc.freeze()
    gc.enable()
    show_running_stages()
    # Whatever a stage or a classifier prints is progress, and no part of the result.
    results = os.dup(1)
    os.dup2(2, 1)
    result = search(request)
    sys.stdout.flush()
    os.dup2(results, 1)
    if request.as_json:
        print_json(asdict(result))
    else:
        print_blocks(result_blocks(result))


if __name__ == "__main__":
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        _main(Request(**json.loads(sys.argv[1])))
    except (InputError, OSError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
