- uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
  with:
    python-version: "%PYTHON%" # the project's
- uses: %CACHE%
  with:
    path: ${{ runner.temp }}/downloads
    key: fixer-bot-${{ runner.os }}-%PYTHON%-${{ hashFiles(%HASHED%) }}
    restore-keys: fixer-bot-${{ runner.os }}-%PYTHON%-
- name: Install the project's dependencies
  env:
    XDG_CACHE_HOME: ${{ runner.temp }}/downloads
  run: |
    %INSTALL%
