- name: Propose
  id: propose
  env:
    %TOKEN%: %WRITER%
  run: |
    fixer-bot propose "$RUNNER_TEMP/fix" --issue "$ISSUE" \
      --log-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/%RUN%"
