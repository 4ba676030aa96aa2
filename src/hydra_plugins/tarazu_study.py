"""Hydra finds this inside `dvc exp run`, before it composes conf/ into params.yaml."""

from importlib.util import find_spec
from pathlib import Path

from hydra.core.config_search_path import ConfigSearchPath
from hydra.plugins.search_path_plugin import SearchPathPlugin


class StudyPlugin(SearchPathPlugin):
    """Learns the study's folder from Hydra, and leaves any other Hydra program alone."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for place in search_path.get_path():
            study = Path(place.path).parent
            in_study = place.provider == "main" and (study / "dvc.yaml").is_file()
            # An earlier tarazu that comes first on the path extends Hydra by itself.
            if in_study and find_spec("tarazu.study.config"):
                from tarazu.study.config.compose import extend_hydra

                extend_hydra(study)
