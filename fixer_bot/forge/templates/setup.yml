- uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
  with:
    fetch-depth: 0 # the merge base, and the branches of pull requests
    persist-credentials: false
- uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
  with:
    python-version: "%OWN_PYTHON%"
- name: Install fixer-bot
  run: |
    python -I -m venv "$RUNNER_TEMP/fixer-bot"
    "$RUNNER_TEMP/fixer-bot/bin/pip" install --quiet "$FIXER_BOT_SOURCE"
    mkdir -p "$RUNNER_TEMP/bin"
    ln -s "$RUNNER_TEMP/fixer-bot/bin/fixer-bot" "$RUNNER_TEMP/bin"
    echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
