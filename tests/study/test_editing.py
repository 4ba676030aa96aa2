import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from tarazu.study.editing.drafts import write_all
from tarazu.study.editing.merge import merge_yaml
from tarazu.study.editing.outline import flow, outline
from tarazu.study.nested import same
from tarazu.study.params import parse_yaml

AWKWARD = """\
# A header
empty:
kept:   &shared   # a remark
    text: |
        two
        lines

    list: [1,
      2]
copy:
  <<: *shared
items:
- name
- key:
    deep: 1
# The end
"""
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text("noyeE1_.: #-'\"\nخ", max_size=4),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "no", "1"]), inner),
    max_leaves=5,
)


def test_reading_changes_no_byte(repository):
    files = [*(repository / "conf").rglob("*.yaml"), repository / "dvc.yaml"]
    for text in [AWKWARD, *(file.read_text() for file in files)]:
        assert str(outline(text, "a file")) == text


@given(VALUES)
def test_hydra_and_dvc_read_back_what_was_written(value):
    text = f"key: {flow(value)}\n"
    assert same(parse_yaml(text.encode(), "a file")["key"], value)
    assert same(OmegaConf.to_container(OmegaConf.create(text))["key"], value)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a: 1\nb: 1\n", "a: 2 # mine\nb: 1\n", "a: 1\nb: 3\n", "a: 2 # mine\nb: 3\n"),
        ("a: 1 # x\n", "a: 2 # x\n", "a: 1 # x | y\n", "a: 2 # x | y\n"),
        ("a: 1\nb: 1\n", "a: 1\n# why\nb: 1\n", "a: 1\nc: 1\n", "a: 1\n# why\nc: 1\n"),
        ("deps: [a, b]\n", "deps: [a, b, m]\n", "deps: [b, n]\n", "deps: [b, m, n]\n"),
        ("deps: [a]\n", "deps:\n- a\n- m\n", "deps:\n  - n\n", "deps:\n  - m\n  - n\n"),
        ("s:\n a: 1\n", "s:\n  a: 1\n  m:\n   x: 1\n", "s:\n a: 2\n", "s:\n a: 2\n m:\n  x: 1\n"),
        ("w: {a: 1}\n", "w: {a: 2}\n", "w:\n  a: 1\n  b: 1\n", "w: {a: 2, b: 1}\n"),
        ("m: {}\n", "m:\n  x: 1\n", "m: {}\nn: 1\n", "m:\n  x: 1\nn: 1\n"),
    ],
)  # fmt: skip
def test_both_sides_are_kept_and_merging_again_changes_nothing(base, ours, theirs, merged):
    assert merge_yaml(base, ours, theirs, "f") == (merged, [])
    assert parse_yaml(merge_yaml(base, merged, theirs, "f")[0].encode(), "f") == parse_yaml(
        merged.encode(), "f"
    )


def test_a_conflict_keeps_our_side_and_is_named():
    merged, conflicts = merge_yaml("a: 1\nb: 1\nc: 1\n", "a: 2\nb: 2\n", "a: 3\nc: 3\n", "f")
    assert merged == "a: 2\nb: 2\n"
    assert conflicts == [
        "f: your a is 2, and the new one is 3.",
        "f: you changed b, which the new version no longer has.",
        "f: you removed c, which the new version changes.",
    ]


def test_one_file_that_cannot_be_written_leaves_all_as_they_were(tmp_path):
    first, gone, folder, last = (tmp_path / name for name in "abcd")
    first.write_text("old"), gone.write_text("old"), folder.mkdir()
    with pytest.raises(ValueError, match="folder"):
        write_all({str(first): "new", str(folder): "new", str(gone): None, str(last): "new"})
    assert sorted(tmp_path.iterdir()) == [first, gone, folder]
    assert first.read_text() == "old"
