# Reruns the pipeline, fails on stale reports, and writes the review to the job summary.
# It reads the repository and uses no secret, so it runs for forks too.
name: Review

on: pull_request

permissions:
  contents: read

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the base's reports are read from git
          persist-credentials: false
          # The branch itself: a merge with a base that has moved on was never reproduced.
          ref: ${{ github.event.pull_request.head.sha }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make setup
      - run: make review # which first installs the extras that params.yaml needs
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
