import shutil
from pathlib import Path

import pytest

from tarazu import installed
from tarazu.errors import InputError
from tarazu.study.config.checks import check_settings
from tarazu.study.config.compose import compose_conf
from tarazu.study.config.schema import check_schema
from tarazu.study.params import read_params

CONF = Path(__file__).parents[2] / "conf"
OPTIONS = [
    f"{file.parent.name}={file.stem}"
    for file in sorted(CONF.glob("*/*.yaml"))
    if file.parent.name not in ("classifiers", "features")
]


@pytest.fixture(autouse=True)
def in_a_copy(repository, tmp_path, monkeypatch):
    shutil.copytree(CONF, tmp_path / "conf")
    (tmp_path / "data/raw").mkdir(parents=True)
    (tmp_path / "data/raw/sample.jsonl").touch()
    monkeypatch.chdir(tmp_path)


def test_the_committed_params_are_those_of_conf(repository, monkeypatch):
    monkeypatch.chdir(repository)
    assert read_params() == compose_conf()


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_composes_into_valid_settings(option):
    settings = compose_conf(option)
    check_schema(settings)
    assert settings["classifiers"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+svc.c=1", r"svc\.c is not a setting \(did you mean C\?\)"),
        ("+sead=1", r"sead is not a setting \(did you mean seed\?\)"),
        ("svc.C=-1", r"svc\.C is -1, but should be greater than 0"),
        ("svc.C=nan", r"svc\.C is nan"),
        ("svc.gamma=big", r"svc\.gamma is 'big'.*'scale' or 'auto'"),
        ("~svc.C", r"svc\.C is missing"),
        ("platt.solver=adam", r"platt\.solver is 'adam'"),
        ("seed=1.5", r"seed is 1\.5"),
        ("split.test=0.9", r"split\.test leave no rows"),
        ("table.n_features=3", r"table\.n_features must be"),
        ("+table.path=x.csv", r"table\.path is"),
        ("table=file", r"table\.path: data/raw/table\.csv does not exist"),
        ("corpus.path=nowhere.csv", r"corpus\.path: nowhere\.csv does not exist"),
        ("corpus.label_level=0", r"corpus\.label_level is 0"),
        ("preprocess.stem=maybe", r"preprocess\.stem is 'maybe'"),
        ("bag_of_words.ngram_range=[3,1]", r"bag_of_words\.ngram_range must be"),
        ("bag_of_words.min_df=1.5", r"bag_of_words\.min_df is 1\.5"),
        ("+bag_of_words.field_weights.titel=1", r"field_weights\.titel .*did you mean title"),
        ("classifiers.own_nb.smoothing=0", r"classifiers\.own_nb\.smoothing: "),
        ("classifiers.stack.regularization=0", r"classifiers\.stack\.regularization: "),
        ("classifiers.stack._input_=words", r"stack\._input_ is 'words', but .* only \['tokens'\]"),
        ("classifiers.own_nb._input_=tokens", r"classifiers\.own_nb\._input_ is 'tokens'"),
        ("+classifiers.own_nb.source=x", r"classifiers\.own_nb\.source is not a setting"),
        ("classifiers.linear_svc.kernel=cubic", r"classifiers\.linear_svc\.kernel: "),
        ("+classifiers.own_logistic.max_itr=1", r"own_logistic\.max_itr .*did you mean max_iter"),
        ("classifiers.own_nb._target_=sklearn.Nothing", r"own_nb\._target_: .*cannot be imported"),
        ("classifiers.own_nb._input_=letters", r"classifiers\.own_nb\._input_ is 'letters'"),
        ("+classifiers.stack._tfidf_=true", r"classifiers\.stack\._tfidf_ needs counts"),
        ("+classifiers.x._target_=sklearn.cluster.KMeans", r"x\._target_: .*not a .*classifier"),
    ],
)
def test_a_fault_is_named_by_its_key(override, message):
    with pytest.raises(InputError, match=message):
        check_settings(compose_conf(override), locked={})


def test_a_module_that_fails_to_import_says_why(monkeypatch):
    Path("broken_study").mkdir()
    Path("broken_study/model.py").write_text("import no_such_library")
    monkeypatch.syspath_prepend(Path.cwd())
    with pytest.raises(InputError, match="no_such_library"):
        check_settings(compose_conf("+classifiers.x._target_=broken_study.model.X"), locked={})


def test_a_new_file_joins_the_default_sweep_under_its_own_name():
    source = Path("conf/classifiers/own_nb.yaml").read_text()
    Path("conf/classifiers/smoother.yaml").write_text(source.replace("0.1", "2"))
    classifiers = compose_conf()["classifiers"]
    assert (classifiers["own_nb"]["smoothing"], classifiers["smoother"]["smoothing"]) == (0.1, 2)


def test_a_file_that_hydra_would_ignore_is_refused():
    Path("conf/classifiers/ridge.yml").touch()
    with pytest.raises(InputError, match=r"ridge\.yml"):
        check_settings(compose_conf(), locked={})


def test_a_name_cannot_carry_a_command():
    settings = compose_conf()
    settings["classifiers"]["a; touch b"] = settings["classifiers"]["own_nb"]
    with pytest.raises(InputError, match="a; touch b"):
        check_settings(settings, locked={})


def test_broken_yaml_names_its_file():
    Path("conf/svc/rbf.yaml").write_text("C: [1")
    with pytest.raises(InputError, match=r"rbf\.yaml"):
        compose_conf()


@pytest.mark.parametrize("override", ["cnn._input_=words", "mlp._input_=tokens"])
def test_a_network_is_refused_the_wrong_kind_of_input(override, monkeypatch):
    monkeypatch.setattr(installed, "find_spec", lambda module: True)
    with pytest.raises(InputError, match="can read only"):
        check_settings(compose_conf("sweep=neural", f"++classifiers.{override}"), locked={})


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(installed, "find_spec", lambda module: None)
    with pytest.raises(InputError, match="make extras"):
        check_settings(compose_conf("sweep=neural"), locked={})


def test_a_value_in_the_top_file_is_never_ignored():
    top = Path("conf/config.yaml")
    top.write_text(top.read_text() + "svc: {C: 5}\ncorpus: asriran\n")
    assert compose_conf()["svc"]["C"] == 5
    with pytest.raises(InputError, match="corpus is 'asriran'"):
        check_settings(compose_conf(), locked={})


def test_scikit_learn_still_has_the_private_check_of_its_settings():
    """It has no public one. Without it, a bad value would fail only as its classifier is fitted."""
    from sklearn.svm import SVC

    assert SVC._parameter_constraints
    with pytest.raises(ValueError, match="The 'C' parameter"):
        SVC(C=-1)._validate_params()
