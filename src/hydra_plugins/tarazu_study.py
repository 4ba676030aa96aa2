"""Hydra imports this inside `dvc exp run`, before it composes conf/ into params.yaml."""

from pathlib import Path

from tarazu.config.compose import extend_hydra

extend_hydra(study=Path(__file__).resolve().parents[2])
