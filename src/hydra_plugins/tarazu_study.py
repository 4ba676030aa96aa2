"""Hydra finds this inside `dvc exp run`, before it composes conf/ into params.yaml."""

from pathlib import Path

from hydra.core.config_search_path import ConfigSearchPath
from hydra.plugins.search_path_plugin import SearchPathPlugin

from tarazu.study.config.compose import extend_hydra


class StudyPlugin(SearchPathPlugin):
    """Learns the study's folder from Hydra, since this file may belong to another checkout."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for place in search_path.get_path():
            if place.provider == "main":
                extend_hydra(study=Path(place.path).parent)
