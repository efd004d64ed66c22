%triggers%

jobs:
  choose:
    if: github.event_name != 'issues' || contains(github.event.issue.labels.*.name, 'fixer-bot')
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
      issues: ${{ steps.choose.outputs.issues }}
    steps:
      %setup%
      %choose%

  # Runs the issue's example, which a stranger may have written. Gitea 1.25 ignores `permissions`, so there
  # only the sandbox stands between that code and this job's token.
  fix:
    needs: choose
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read
      pull-requests: read
    strategy:
      fail-fast: false
      matrix:
        slot: [0, 1, 2, 3, 4] # Gitea fixes a matrix before any job has run; a slot with no issue does nothing
    env:
      ISSUE: ${{ fromJSON(needs.choose.outputs.issues)[matrix.slot] }}
    steps:
      %setup if env.ISSUE%
      %sandbox if env.ISSUE%
      %dependencies if env.ISSUE%
      %fix if env.ISSUE%
      - uses: actions/upload-artifact@a8a3f3ad30e3422c9c7b888a15615d19a852ae32 # v3.1.3
        if: ${{ always() && env.ISSUE }}
        with:
          name: fix-${{ matrix.slot }}
          path: ${{ runner.temp }}/fix

  # Holds the token that can write, so it runs nothing of the project's or the issue's.
  propose:
    needs: [choose, fix]
    if: ${{ always() && needs.choose.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        slot: [0, 1, 2, 3, 4]
    env:
      ISSUE: ${{ fromJSON(needs.choose.outputs.issues)[matrix.slot] }}
    steps:
      %setup if env.ISSUE%
      - uses: actions/download-artifact@9bc31d5ccc31df68ecc42ccf4149144866c47d8a # v3.0.2
        if: env.ISSUE
        continue-on-error: true # with no report, the next step says that the job failed
        with:
          name: fix-${{ matrix.slot }}
          path: ${{ runner.temp }}/fix
      %propose if env.ISSUE%
      %not-installed if failure() && steps.propose.outcome == 'skipped'%

  explain:
    needs: choose
    if: ${{ always() && needs.choose.result == 'failure' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    env:
      ISSUE: ${{ github.event.issue.number || inputs.number }}
    steps:
      %not-installed%
