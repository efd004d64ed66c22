# Reviews every pull request. One from a fork gets a token that can only read, and no secrets.
name: fixer-bot review

on: pull_request

%preamble%

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      # Not the event's `base.sha`, which can be older than what the pull request is merged with here.
      BASE: origin/${{ github.event.pull_request.base.ref }}
    steps:
      %setup%
      %dependencies%
      - name: Review
        run: |
          fixer-bot review --base "$BASE" --run --python "$RUNNER_TEMP/project/bin/python" \
            --format %FINDINGS% --sarif "$RUNNER_TEMP/fixer-bot.sarif"
      - uses: %UPLOAD%
        if: ${{ !cancelled() }}
        with:
          name: sarif
          path: ${{ runner.temp }}/fixer-bot.sarif
