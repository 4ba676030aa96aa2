"""The test plays DVC: it starts one stage after another, with DVC_STAGE set."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stages fork only on Linux")

LAUNCHER = """
import json, os, sys, time
from tarazu.runtime import fork_server
fork_server.IDLE_SECONDS = float(os.environ.get("IDLE", 20))
[code] = fork_server.hand_over(sys.argv[1:], os.environ.get("LIBRARIES", "colorsys").split())
forked = "colorsys" in sys.modules
exec(code)
"""


class Run:
    def __init__(self, folder):
        self.folder, self.script = folder, folder / "launch.py"
        self.script.write_text(LAUNCHER)

    def start(self, code, shell=False, **variables):
        command = [sys.executable, self.script, code]
        if shell:  # one that stays between DVC and the stage
            command = ["sh", "-c", '"$@"; exit', "sh", *command]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | {"DVC_STAGE": "stage"} | variables
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **pipes)

    def stage(self, code, feed="", **options):
        with self.start(code, **options) as process:
            output, errors = process.communicate(feed, timeout=20)
        return process.returncode, output, errors

    def warm_up(self, **options):
        wait_until(lambda: self.stage("print(forked)", **options)[1] == "True\n")

    def processes(self):
        processes = psutil.process_iter(["cmdline"])
        return [p for p in processes if str(self.script) in (p.info["cmdline"] or ())]


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def run(tmp_path):
    yield (run := Run(tmp_path))
    for process in run.processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.parametrize("shell", [False, True])
def test_later_stages_fork_with_their_own_name_arguments_and_streams(run, shell):
    assert run.stage("print(forked)", shell=shell) == (0, "False\n", "")
    run.warm_up(shell=shell)
    code = "print(forked, os.environ['DVC_STAGE'], input()); sys.exit('خطا')"
    done = run.stage(code, feed="typed", shell=shell, DVC_STAGE="classify@a")
    assert done == (1, "True classify@a typed\n", "خطا\n")
    assert len(run.processes()) == 1


def test_a_stage_leaves_nothing_for_the_next(run):
    run.warm_up()
    for value in 1, 22:
        (run.folder / "own.py").write_text(f"value = {value}")
        code = "import colorsys, own; print(own.value, colorsys.__doc__[0]); colorsys.__doc__ = '?'"
        assert run.stage(code)[1] == f"{value} C\n"


def test_another_environment_gets_no_fork_of_this_one(run):
    run.warm_up()
    assert run.stage("print(forked, os.environ['THREADS'])", THREADS="1")[1] == "False 1\n"


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("sys.exit(3)", 3, ""),
        ("1 / 0", 1, "ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", 137, ""),
        ("os.kill(os.getpid(), 2); time.sleep(9)", 130, "KeyboardInterrupt"),
        ("os.kill(os.getppid(), 9)", 1, "Run the command again"),
    ],
)
def test_a_fork_that_fails_fails_its_command(run, code, status, message):
    run.warm_up()
    returned, _, errors = run.stage(f"assert forked; {code}")
    assert returned == status
    assert message in errors
    assert run.stage("print('next')")[:2] == (0, "next\n")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_stopping_the_command_stops_its_fork(run, how):
    run.warm_up()
    with run.start("print(json.dumps([forked, os.getpid()]), flush=True); time.sleep(60)") as stage:
        forked, fork = json.loads(stage.stdout.readline())
        stage.send_signal(how)
        stage.communicate(timeout=20)
    assert forked
    wait_until(lambda: not psutil.pid_exists(fork))


def test_the_server_ends_with_dvc(run):
    dvc = "import subprocess, sys; subprocess.run(sys.stdin.readline().split()); sys.stdin.read()"
    environment = os.environ | {"DVC_STAGE": "stage", "IDLE": "60"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", dvc], env=environment, **pipes) as process:
        print(sys.executable, run.script, "print(flush=True)", file=process.stdin, flush=True)
        process.stdout.readline()
        wait_until(lambda: len(run.processes()) == 1)
    wait_until(lambda: not run.processes())


@pytest.mark.parametrize("variables", [{"IDLE": "0.2"}, {"LIBRARIES": "colorsys missing"}])
def test_stages_run_alone_once_the_server_has_left(run, variables):
    for _ in range(2):
        assert run.stage("print(forked)", **variables) == (0, "False\n", "")
        wait_until(lambda: not run.processes())


def test_a_stage_started_by_hand_starts_no_server(run):
    code = "import psutil; print(psutil.Process().children())"
    environment = {name: value for name, value in os.environ.items() if name != "DVC_STAGE"}
    assert subprocess.check_output([sys.executable, run.script, code], env=environment) == b"[]\n"
