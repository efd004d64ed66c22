%review%

  # Apart from the review, which installs the pull request's own dependencies.
  code-scanning:
    needs: review
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read # the upload asks for this run's details
      contents: read
      security-events: write # to show the findings under code scanning
    steps:
      # The upload reads the files, to know a finding again when its line has moved.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # the review's job may have failed before it
        with:
          name: sarif
          path: ${{ runner.temp }}
      - uses: github/codeql-action/upload-sarif@cdf488f595d80d6e07e03d4674febd5ab45fa938 # v4.37.9
        continue-on-error: true # a private repository may have no code scanning
        with:
          sarif_file: ${{ runner.temp }}/fixer-bot.sarif
          category: fixer-bot
