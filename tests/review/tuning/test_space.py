import pytest

pytest.importorskip("optuna")

from optuna.distributions import FloatDistribution, IntDistribution

from tarazu.errors import InputError
from tarazu.review.tuning.space import parse_override, parse_space


def axis_of(line):
    (axis,) = parse_space([line]).axes
    return axis


@pytest.mark.parametrize(
    ("text", "distribution"),
    [
        ("interval(0,1)", FloatDistribution(0, 1)),
        ("tag(log, interval(0.1,1000))", FloatDistribution(0.1, 1000, log=True)),
        ("int(interval(2,9))", IntDistribution(2, 9)),
        ("tag(log,int(interval(1,64)))", IntDistribution(1, 64, log=True)),
        ("int(tag(log,interval(1,64)))", IntDistribution(1, 64, log=True)),
        ("tag(log,range(1,65))", IntDistribution(1, 64, log=True)),
    ],
)
def test_intervals(text, distribution):
    assert axis_of(f"a.b={text}").distribution == distribution


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("range(0,10,3)", [0, 3, 6, 9]),
        ("range(3,0,-1)", [3, 2, 1]),
        ("range(0.1,0.45,0.1)", [0.1, 0.2, 0.3, 0.4]),
        ("choice(rbf,linear)", ["rbf", "linear"]),
        ("null,balanced,true,1e-05,2,2", [None, "balanced", True, 1e-5, 2]),
        ("'1','a,b','ورزشی'", ["1", "a,b", "ورزشی"]),
        ("[1,2],{x:1}", [[1, 2], {"x": 1}]),
    ],
)
def test_each_listed_value_comes_back_through_hydra(text, values):
    axis = axis_of(f"+a.b={text}")
    overrides = [parse_override(axis.override(draw)) for draw in axis.draws]
    assert repr([override.value() for override in overrides]) == repr(values)
    assert all(override.is_add() for override in overrides)


def test_a_real_value_is_short_and_stays_inside_its_interval():
    assert axis_of("a=interval(0,1000)").override(141.8123) == "a=141.8"
    assert axis_of("a=interval(0.123456,1)").override(0.12346) == "a=0.1235"
    assert axis_of("a=interval(0.123446,1)").override(0.123447) == "a=0.123446"
    assert axis_of("a=interval(0.99991,0.99999)").override(0.999951234) == "a=0.99995123"


def test_plain_values_are_fixed_and_the_order_of_axes_changes_nothing():
    lines = ["corpus=asriran", "b=1,2", "bag_of_words.ngram_range=[1,2]", "a=range(0,3)", "~x"]
    space = parse_space(lines)
    assert space.fixed == ("corpus=asriran", "bag_of_words.ngram_range=[1,2]", "~x")
    assert space.axes == parse_space(lines[::-1]).axes
    assert (space.size, space.corners) == (6, [("a=0", "b=1"), ("a=2", "b=2")])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["a=1"], "nothing to search"),
        (["a"], "Hydra cannot read it"),
        (["a=interval(0,1"], "Hydra cannot read it"),
        (["a=uniform(0,1)"], "Hydra cannot read it"),
        (["a=interval(5,1)"], "from a lower number"),
        (["a=interval(0,inf)"], "finite"),
        (["a=tag(log,interval(0,1))"], "above 0"),
        (["a=tag(lgo,interval(1,2))"], "lgo is not a tag"),
        (["a=tag(log,choice(1,2))"], "takes an interval"),
        (["a=range(3,3)"], "empty"),
        (["a=range(0,3,0)"], "step"),
        (["a=range(0,100000000000000000000000)"], "at most"),
        (["a=glob(*)"], "List the values"),
        (["a=1,2", "+a=3"], "once"),
    ],
)
def test_bad_overrides_are_refused(lines, cause):
    with pytest.raises(InputError, match=cause):
        parse_space(lines)
