"""One module per stage of dvc.yaml: load, call, save."""
