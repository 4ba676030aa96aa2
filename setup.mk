# Builds .venv from the locked versions. The including Makefile says how to install tarazu itself.
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# uv is about ten times faster than pip. Every stage is a new process, so compile bytecode now.
INSTALL := .venv/bin/uv pip install --quiet --compile-bytecode --python .venv
PYTHONS := python3.12 python3.13 python3 "$$(uv python find 2>/dev/null)"
SUITABLE := import sys, ensurepip; sys.exit(sys.version_info[:2] not in ((3, 12), (3, 13)))

.PHONY: repro setup extras needed-extras

repro: setup ## Run both studies
	"$(BIN)/dvc" repro

setup: .venv/.core ## Build .venv

extras: .venv/.extras ## Add word vectors, networks, the encoder, the server and dask (several GB)

.venv/bin/uv:
	@for python in $(if $(PYTHON),"$(PYTHON)",$(PYTHONS)); do \
	    "$$python" -c '$(SUITABLE)' 2>/dev/null && exec "$$python" -m venv .venv; \
	done; \
	echo "tarazu needs Python 3.12 or 3.13 with its venv module. Install one, for example with"; \
	echo "'uv python install 3.12', 'pyenv install 3.12' or 'apt install python3.12-venv',"; \
	echo "or name one with 'make PYTHON=/path/to/python'."; \
	exit 1
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock uv

.venv/.core: requirements.lock $(PACKAGE_FILE) | .venv/bin/uv
	$(INSTALL) -r requirements.lock $(PACKAGE)
	.venv/bin/python -m compileall -q src
	@touch $@

.venv/.extras: requirements-extras.lock .venv/.core
	$(INSTALL) -r requirements-extras.lock
	@touch $@

needed-extras: setup ## Add only the extras that params.yaml needs
	@set -f; packages=$$(.venv/bin/python -m tarazu.study.extras) && { [ -z "$$packages" ] || \
	    $(INSTALL) --constraint requirements-extras.lock $$packages; }

# review.mk, included beside this file, leaves the environment to it.
review: needed-extras
