- name: Look for a fix
  env:
    %TOKEN%: ${{ github.token }} # to read the issue
  # To use a model, add --model PROVIDER:NAME here, its key above, and its extra to FIXER_BOT_SOURCE.
  # Exit 1 is "no fix", which the next job reports on the issue.
  run: |
    fixer-bot fix "$ISSUE" --out "$RUNNER_TEMP/fix" --python "$RUNNER_TEMP/project/bin/python" \
      --dry-run --sandbox require --require-proof --time-limit 1200 || test $? -eq 1
