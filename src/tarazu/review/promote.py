"""Making a run's settings the study's own. The current folder is the study's."""

from dataclasses import dataclass
from typing import Any

from tarazu.errors import InputError, some_of
from tarazu.review.experiments import find_experiments
from tarazu.review.git import commit_of, git_names
from tarazu.review.revisions import Commit, Revision
from tarazu.study import paths
from tarazu.study.config import edits
from tarazu.study.config.compose import params_text
from tarazu.study.editing.conf import Conf, write_settings
from tarazu.study.editing.drafts import CONFIG, decode, in_draft, read_conf, write_all
from tarazu.study.nested import ABSENT, Key, changes, same, value_at, with_value
from tarazu.study.params import Params, params_of, read_params, settings_of


@dataclass(frozen=True)
class Promotion:
    """What `tarazu promote` did."""

    settings: dict[Key, tuple[Any, Any]]  # what conf/ gave before, and what it gives now
    files: list[str]  # those of conf/ that were written
    other_settings: list[str]  # where conf/ has moved on since the run
    other_files: list[str]  # code and data that the run had changed too


def promote(run: Revision) -> Promotion:
    """Write what `run` changed into conf/, and params.yaml from that, or else change nothing."""
    if not run.params:
        raise InputError(f"{run.name} has no {paths.PARAMS}, so it has no settings to promote.")
    current, conf = read_params(), Conf(read_conf())
    ran = settings_of(params_of(run.params))  # in today's form, whichever version ran it
    head = commit_of(run.root, "HEAD")
    last_commit = Commit(run.root, "HEAD", head) if head else None
    committed = _conf_of(last_commit, conf) if last_commit else conf
    if run.commit:
        own = _conf_of(run, conf)
        started = (e.baseline for e in find_experiments(run.root) if e.commit == run.commit)
        baseline = next(started, run.commit)
        start = _conf_of(Commit(run.root, baseline[:7], baseline), committed, own)
    else:
        own = start = _conf_behind(current, conf, committed)
    changed = changes(start.settings, ran) | changes(own.settings, ran)

    wanted = conf.settings
    for key, value in changed.items():
        # A section that has gone since, such as a deleted classifier, comes back whole.
        gone = (key[:n] for n in range(1, len(key)) if value_at(wanted, key[:n]) is ABSENT)
        key = key if value is ABSENT else next(gone, key)
        wanted = with_value(wanted, key, value_at(ran, key))
    _refuse_lost_edits(run, conf.settings, wanted, [committed.settings, own.settings])
    added = {name: text for name, text in own.files.items() if name not in start.files}
    result = write_settings(Conf(added | conf.files) if added else conf, wanted)

    safe = [ran, wanted, *([last_commit.settings] if last_commit else [])]
    if not any(same(current, other) for other in safe) and edits.is_hand_edit(
        current, conf.settings
    ):
        raise InputError(
            f"{paths.PARAMS} has edits that this would overwrite. Keep them with `tarazu promote"
            " workspace`, or drop them with `tarazu compose`."
        )
    files = {name: text for name, text in result.files.items() if text != conf.files.get(name)}
    with in_draft(result.files):
        params = params_text(result.settings)
    write_all(files | {paths.PARAMS.as_posix(): params})
    edits.note_composed(result.settings)
    moved = changes(conf.settings, wanted)
    return Promotion(
        {key: (value_at(conf.settings, key), value) for key, value in moved.items()},
        sorted(files),
        [".".join(key) for key in changes(ran, wanted)],
        _other_files(run, baseline) if run.commit else [],
    )


def _conf_of(revision: Revision, *known: Conf) -> Conf:
    """Composing is slow, so one of the `known` stands in where its files are the same."""
    names = [name for name in revision.files(paths.CONF.as_posix()) if name.endswith(".yaml")]
    files = {name: decode(revision.read(name) or b"", name) for name in names}
    if CONFIG not in files:  # from before the study
        return known[0]
    return next((conf for conf in known if conf.files == files), Conf(files))


def _conf_behind(current: Params, conf: Conf, committed: Conf) -> Conf:
    """The conf/ that the workspace's params.yaml was last in step with."""
    try:
        if edits.settings_to_run(current, conf.settings) is current:
            return conf
    except InputError:  # both have changed
        return committed
    raise InputError(
        f"{paths.PARAMS} has nothing to promote: it is conf/ that was edited. Run `dvc repro`."
    )


def _refuse_lost_edits(run: Revision, now: Params, wanted: Params, kept: list[Params]) -> None:
    """`kept` holds the settings that git can give back."""
    lost = [
        ".".join(key)
        for key in changes(now, wanted)
        if not any(same(value_at(now, key), value_at(settings, key)) for settings in kept)
    ]
    if lost:
        raise InputError(
            f"conf/ has uncommitted edits to {some_of(lost)}, which {run.name} sets otherwise."
            " Commit them, or undo them, and promote again."
        )


def _other_files(run: Revision, baseline: str) -> list[str]:
    inputs = ("--", str(paths.SOURCE), str(paths.PIPELINE), "*.dvc")
    changed = git_names(
        run.root, "diff", "--relative", "--name-only", baseline, str(run.commit), *inputs
    )
    here = (run.root / name for name in changed)
    return [
        name
        for name, file in zip(changed, here, strict=True)
        if run.read(name) != (file.read_bytes() if file.is_file() else None)
    ]
