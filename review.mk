# What a pull request is checked by. It needs tarazu, dvc and git on PATH.
BASE ?= $(shell git rev-parse --quiet --verify main >/dev/null 2>&1 && echo main || echo master)
export BASE

# The review comes first, so that it is there to read when the check fails. One shell runs both,
# since make before 4.4 looks for a plain command on the PATH that it was started with.
.PHONY: review
review: ## Review this branch against main, or BASE=..., rerun the pipeline, and fail on stale reports
	@fork=$$(git merge-base "$$BASE" HEAD) || \
	    { echo "No history shared with $$BASE. Name the branch: make review BASE=..." >&2; exit 2; }; \
	(if [ -n "$$GITHUB_STEP_SUMMARY" ]; then exec >> "$$GITHUB_STEP_SUMMARY"; fi; \
	    tarazu review --markdown "$$fork" HEAD) && \
	tarazu check --rerun
