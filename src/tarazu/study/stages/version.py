"""Record which tarazu is installed. In a study from `tarazu init`, stages depend on this."""

from tarazu.files import write_text
from tarazu.installed import installed_version
from tarazu.study import paths
from tarazu.study.libraries import changes_since_run
from tarazu.study.params import Params


def run(params: Params) -> None:
    write_text(paths.INSTALLED_VERSION, installed_version())
    if changes_since_run():
        paths.COMPOSED.unlink(missing_ok=True)  # DVC reruns `config` for its missing output
