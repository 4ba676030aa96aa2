PACKAGE := --editable .
PACKAGE_FILE := pyproject.toml

include setup.mk review.mk

.PHONY: test lint bench lock help

test: setup ## Run the tests
	"$(BIN)/pytest" --numprocesses auto --maxprocesses 4 $(TESTS)

lint: setup ## Check style, types and the direction of imports
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

bench: setup .venv-intelex ## Time every feature beside its peer; TOPICS="svm text" picks some
	$(INSTALL) --constraint requirements.lock --editable ".[bench]"
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE "$(BIN)/python" benchmarks/run.py $(TOPICS)

# It pins its own scikit-learn, and has no build for some processors.
.venv-intelex: | setup
	.venv/bin/uv venv --quiet --python .venv/bin/python $@
	.venv/bin/uv pip install --quiet --python $@ scikit-learn-intelex packaging || rm -r $@

COMPILE := .venv/bin/uv pip compile pyproject.toml --quiet --universal --no-header --no-annotate
lock: setup ## Lock the versions that pyproject.toml allows
	$(COMPILE) --extra dev --output-file requirements.lock
	$(COMPILE) --extra networks --extra encoder --extra dask --extra tune --extra serve \
	    --constraint requirements.lock --output-file requirements-extras.lock

help: ## List these targets
	@grep --no-filename '^[a-z-]*:.*##' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 10
