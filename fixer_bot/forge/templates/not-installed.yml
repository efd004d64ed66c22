- name: Say that the job failed
  env:
    TOKEN: %WRITER%
  # Without fixer-bot, which may be what could not be installed.
  run: |
    case "$ISSUE" in "" | *[!0-9]*) exit 0 ;; esac
    log="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/%RUN%"
    curl --silent --show-error --fail --retry 3 --output /dev/null \
      --header "Authorization: Bearer $TOKEN" --header "Content-Type: application/json" \
      --data "{\"body\": \"%NOT_STARTED%\"}" \
      "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$ISSUE/comments"
