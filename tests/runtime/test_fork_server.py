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
fork_server.GRACE_SECONDS = 2
[code] = fork_server.hand_over(sys.argv[1:], preload := os.environ.get("PRELOAD", "colorsys"))
forked = preload in sys.modules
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


def test_ctrl_c_lets_the_fork_clean_up(run):
    run.warm_up()
    code = """
try: print(os.getpid(), flush=True); time.sleep(60)
finally: time.sleep(0.2); print("cleaned up", forked)
"""
    with run.start(code) as stage:
        for process in int(stage.stdout.readline()), stage.pid:
            os.kill(process, signal.SIGINT)
        assert stage.communicate(timeout=20)[0] == "cleaned up True\n"
    assert stage.returncode == 130


def test_experiments_share_a_server_but_not_their_variables(run):
    run.warm_up(DVC_EXP_NAME="first")
    code = "print(forked, os.environ.get('DVC_EXP_NAME'))"
    assert run.stage(code, DVC_EXP_NAME="second")[1] == "True second\n"
    assert run.stage(code)[1] == "True None\n"


def test_forks_draw_their_own_random_numbers(run):
    run.warm_up(PRELOAD="numpy.random")
    code = "import numpy; print(forked, numpy.random.rand())"
    draws = {run.stage(code, PRELOAD="numpy.random")[1] for _ in range(2)}
    assert [draw.split()[0] for draw in draws] == ["True", "True"]


def test_a_new_folder_of_the_same_name_is_another_study(run):
    run.folder = run.folder / "study"
    run.folder.mkdir()
    run.warm_up(IDLE="60")
    old = run.folder.rename(run.folder.with_name("old"))
    run.folder.mkdir()
    assert run.stage("print(os.getcwd())", IDLE="60")[1] == f"{run.folder}\n"
    old.rmdir()
    run.folder.rmdir()
    wait_until(lambda: not run.processes())


def test_the_server_ends_with_dvc(run):
    dvc = "import subprocess, sys; subprocess.run(sys.stdin.readline().split()); sys.stdin.read()"
    environment = os.environ | {"DVC_STAGE": "stage", "IDLE": "60"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", dvc], env=environment, **pipes) as process:
        print(sys.executable, run.script, "print(flush=True)", file=process.stdin, flush=True)
        process.stdout.readline()
        wait_until(lambda: len(run.processes()) == 1)
    wait_until(lambda: not run.processes())


@pytest.mark.parametrize("variables", [{"IDLE": "0.2"}, {"PRELOAD": "missing"}])
def test_stages_run_alone_once_the_server_has_left(run, variables):
    for _ in range(2):
        assert run.stage("print(forked)", **variables) == (0, "False\n", "")
        wait_until(lambda: not run.processes())


def test_a_stage_started_by_hand_starts_no_server(run):
    code = "import psutil; print(psutil.Process().children())"
    environment = {name: value for name, value in os.environ.items() if name != "DVC_STAGE"}
    assert subprocess.check_output([sys.executable, run.script, code], env=environment) == b"[]\n"
