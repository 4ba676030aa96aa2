# What a pull request is checked by. Needs tarazu, dvc and git on PATH.
#
#   make review              against main
#   make review BASE=v1.0    against any other revision

BASE ?= main
export BASE

# The review is written first, so that it is there to read when the check fails.
.PHONY: review
review:
	@fork=$$(git merge-base "$$BASE" HEAD) || \
	  { echo "No history shared with $$BASE. Name the branch: make review BASE=..." >&2; exit 2; }; \
	if [ -n "$$GITHUB_STEP_SUMMARY" ]; then exec >> "$$GITHUB_STEP_SUMMARY"; fi; \
	tarazu review --markdown "$$fork" HEAD
	tarazu check --rerun
