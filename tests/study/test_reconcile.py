"""No edit to conf/ or params.yaml is ignored or lost, under the real DVC."""

import pytest

from tarazu.study.params import parse_yaml

pytestmark = pytest.mark.pipeline


def params(study):
    return parse_yaml((study.path / "params.yaml").read_bytes(), "params.yaml")


def refused(study, *command):
    done = study.run(*command, check=False)
    assert done.returncode
    assert "Traceback" not in done.stderr
    assert "unexpected error" not in done.stderr
    return done.stderr


def test_an_edit_to_conf_is_recomposed(checkout):
    checkout.edit("conf/svc/rbf.yaml", "gamma: ${oc.select:table.svc_default,0.001}", "gamma: 1e-2")
    checkout.repro("config")
    assert params(checkout)["svc"]["gamma"] == 0.01
    assert checkout.repro("config") == []


def test_a_hand_edit_is_honoured_and_never_overwritten(checkout):
    checkout.edit("params.yaml", "  C: 100", "  C: 1e1")
    checkout.repro("config")
    assert "svc.C" in refused(checkout, "dvc", "exp", "run", "config", "-S", "seed=1")
    checkout.edit("conf/config.yaml", "seed: 0", "seed: 2")
    assert "seed, svc.C" in refused(checkout, "dvc", "repro", "config")
    assert params(checkout)["svc"]["C"] == 10

    checkout.run("tarazu", "compose")
    checkout.repro("config")
    assert (params(checkout)["svc"]["C"], params(checkout)["seed"]) == (100, 2)


def test_an_override_survives_until_it_is_promoted(checkout):
    checkout.run("dvc", "exp", "run", "config", "-S", "svc.C=7")
    checkout.edit("conf/svc/rbf.yaml", "C: ${oc.select:table.svc_default,100}", "C: 8")
    assert "svc.C" in refused(checkout, "dvc", "repro", "config")
    checkout.edit("conf/svc/rbf.yaml", "C: 8", "C: 7")
    checkout.repro("config")
    checkout.edit("conf/svc/rbf.yaml", "C: 7", "C: 9")
    checkout.repro("config")
    assert params(checkout)["svc"]["C"] == 9


def test_an_experiment_with_no_override_writes_the_same_params(checkout):
    checkout.run("dvc", "exp", "run", "config")
    assert checkout.git("diff", "params.yaml") == ""


def test_a_change_to_the_sweep_asks_for_the_same_command_again(checkout):
    (checkout.path / "conf/classifiers/own_nb.yaml").unlink()
    assert "same command again" in refused(checkout, "dvc", "repro")
    checkout.repro("config")
    assert "classify@own_nb" not in (checkout.path / "dvc.lock").read_text()


def test_a_bad_value_stops_the_run_at_its_first_stage(checkout):
    done = checkout.run("dvc", "exp", "run", "-S", "classifiers.own_nb.smoothing=-1", check=False)
    assert "classifiers.own_nb.smoothing" in done.stderr
    assert done.stdout.count("Running stage") == 1
