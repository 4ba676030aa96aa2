# What a pull request is checked by. It needs tarazu, dvc and git on PATH.
BASE ?= $(if $(shell git for-each-ref refs/heads/main refs/remotes/origin/main),main,master)
export BASE

# The review comes first, so that it is there to read when the check fails. One shell runs both,
# since make before 4.4 looks for a plain command on the PATH that it was started with.
.PHONY: review
review: ## Review this branch against main, or BASE=..., rerun the pipeline, and fail on stale reports
	@fork=$$(git merge-base "$$BASE" HEAD 2>/dev/null || git merge-base "origin/$$BASE" HEAD 2>/dev/null) || { \
	    if [ "$$(git rev-parse --is-shallow-repository)" = true ]; then \
	        echo 'This clone is shallow. Get the rest with `git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*"`.'; \
	    else echo "No history shared with $$BASE. Name the branch: make review BASE=..."; fi >&2; exit 2; }; \
	(if [ -n "$$GITHUB_STEP_SUMMARY" ]; then exec >> "$$GITHUB_STEP_SUMMARY"; fi; \
	    tarazu review --markdown "$$fork" HEAD) && \
	tarazu check --rerun
