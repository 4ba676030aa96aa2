"""Start one stage of dvc.yaml: `python src/run.py STAGE [KEY]`.

Stages start by path, so that a queued experiment runs its own copy of the code.
"""

import sys

try:
    from tarazu.study.launch import run_stage
except (ImportError, SyntaxError) as error:
    sys.exit(f"ERROR: {sys.executable} cannot run tarazu ({error}). Activate its environment.")

run_stage(*sys.argv[1:])
