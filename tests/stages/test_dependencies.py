"""Each stage of dvc.yaml lists the code and params that it really reads, and no others."""

import json
from pathlib import Path

import pytest

from tarazu.study.params import parse_yaml

pytestmark = pytest.mark.pipeline

TRACE = """
import json, sys
from importlib import import_module
sys.path.insert(0, "src")
from tarazu.study import launch, params
import_module(f"tarazu.stages.{sys.argv[1]}").run(read := params.read_params(), *sys.argv[2:])
names = [name for name in sys.modules if name.startswith("tarazu.")]
print(json.dumps([sys.modules[name].__file__ for name in names]))
"""
# What a stage reads without importing it on the defaults: to download, or to read a user's table.
NOT_IMPORTED = {
    "fetch": {"src/tarazu/corpus/download.py"},
    "table": {"src/tarazu/corpus", "src/tarazu/text"},
    "report_page": {"src/tarazu/report/templates"},
}


def without_unlisted_params(params, listed):
    kept = {}
    for key in listed:
        *parents, leaf = key.split(".")
        source, target = params, kept
        for parent in parents:
            source, target = source[parent], target.setdefault(parent, {})
        target[leaf] = source[leaf]
    return kept


def test_each_stage_lists_what_it_imports_and_runs_on_its_listed_params(checkout):
    params = parse_yaml((checkout.path / "params.yaml").read_bytes(), "params.yaml")
    lock = parse_yaml((checkout.path / "dvc.lock").read_bytes(), "dvc.lock")["stages"]
    order = list(parse_yaml((checkout.path / "dvc.yaml").read_bytes(), "dvc.yaml")["stages"])
    faults = {}
    for stage in sorted(lock, key=lambda name: order.index(name.partition("@")[0])):
        if stage != "config":
            listed_params = lock[stage].get("params", {}).get("params.yaml", {})
            visible = without_unlisted_params(params, listed_params)
            (checkout.path / "params.yaml").write_text(json.dumps(visible))
        output = checkout.run("python", "-c", TRACE, *stage.split("@")).stdout
        files = (Path(file).relative_to(checkout.path) for file in json.loads(output))
        imported = {file for file in files if file.name != "__init__.py"}
        listed = {
            Path(dep["path"]) for dep in lock[stage]["deps"] if dep["path"].startswith("src/")
        }
        covered = {dep: {file for file in imported if file.is_relative_to(dep)} for dep in listed}
        unused = {str(dep) for dep in listed if not covered[dep]}
        if stage == "config":  # it builds every classifier, but only to check its arguments
            assert not unused
        else:
            unlisted = imported - set().union(*covered.values())
            if unlisted or unused != NOT_IMPORTED.get(stage, set()):
                faults[stage] = {"unlisted": unlisted, "unused": unused}
    assert faults == {}
