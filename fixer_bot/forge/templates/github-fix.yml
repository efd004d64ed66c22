%triggers%

jobs:
  choose:
    if: github.event_name != 'issues' || github.event.label.name == 'fixer-bot'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
      issues: ${{ steps.choose.outputs.issues }}
    steps:
      %setup%
      %choose%

  # Runs the issue's example, which a stranger may have written, so its token can only read.
  fix:
    needs: choose
    if: needs.choose.outputs.issues != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions:
      contents: read
      issues: read
      pull-requests: read
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        issue: ${{ fromJSON(needs.choose.outputs.issues) }}
    env:
      ISSUE: ${{ matrix.issue }}
    steps:
      %setup%
      %sandbox%
      %dependencies%
      %fix%
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: fix-${{ matrix.issue }}
          path: ${{ runner.temp }}/fix
          overwrite: true
          retention-days: 7

  # Holds the token that can write, so it runs nothing of the project's or the issue's.
  propose:
    needs: [choose, fix]
    if: ${{ !cancelled() && needs.fix.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to push the branch
      issues: write # to say why there is no fix
      pull-requests: write # to open the draft
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        issue: ${{ fromJSON(needs.choose.outputs.issues) }}
    concurrency: fixer-bot-${{ matrix.issue }}
    env:
      ISSUE: ${{ matrix.issue }}
    steps:
      %setup%
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # with no report, the next step says that the job failed
        with:
          name: fix-${{ matrix.issue }}
          path: ${{ runner.temp }}/fix
      %propose%
      %not-installed if failure() && steps.propose.outcome == 'skipped'%

  explain:
    needs: choose
    if: ${{ !cancelled() && needs.choose.result == 'failure' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      issues: write # to say that nothing could start
    env:
      ISSUE: ${{ github.event.issue.number || inputs.number }}
    steps:
      %not-installed%
