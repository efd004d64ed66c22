name: fixer-bot
description: Review a pull request, look for a fix to an issue, or propose a saved fix as a draft pull request.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: "`review`, `fix` or `propose`. Keep `fix` and `propose` in separate jobs."
    default: review
  base:
    description: For `review`, the commit or branch to compare with. Default, the pull request's base branch.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) }}
  issue:
    description: For `fix` and `propose`, the number of an issue, or of a pull request whose review to answer.
    default: ${{ github.event.issue.number }}
  out:
    description: The folder that `fix` saves and `propose` reads. Default `fix`, in the runner's temporary folder.
    default: ""
  python:
    description: The interpreter that has the project's dependencies. Default, the project's environment.
    default: ""
  python-version:
    description: The Python that fixer-bot runs on, 3.11 or later. It must know all the syntax of the project.
    default: "3.12"
  args:
    description: Further arguments, one on each line.
    default: ""
  extras:
    description: Optional parts to install, such as `anthropic` or `all`.
    default: ""
  token:
    description: For `fix`, a token that can only read. For `propose`, one that can push and open pull requests.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The command's exit code. The step fails on any but 0, and on 1 from `fix` it goes on.
    value: ${{ steps.run.outputs.exit-code }}
  out:
    description: The folder that `fix` saved.
    value: ${{ steps.run.outputs.out }}
  sarif:
    description: The file with the findings of `review`.
    value: ${{ steps.run.outputs.sarif }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      id: python
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install fixer-bot
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/fixer-bot"
        "$RUNNER_TEMP/fixer-bot/bin/pip" install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"

    - name: Install the sandbox
      if: inputs.command == 'fix' && runner.os == 'Linux'
      shell: bash
      run: |
        command -v bwrap || { sudo apt-get update -qq && sudo apt-get install -qq bubblewrap; }
        # Ubuntu keeps user namespaces from ordinary users, and the sandbox is made of them.
        if [ "$RUNNER_ENVIRONMENT" = github-hosted ]; then
          sudo sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi

    - name: Run fixer-bot
      id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        ISSUE: ${{ inputs.issue }}
        OUT: ${{ inputs.out }}
        PYTHON: ${{ inputs.python }}
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.command != 'review' && inputs.token || '' }}
      run: |
        bot="$RUNNER_TEMP/fixer-bot/bin/fixer-bot" out="${OUT:-$RUNNER_TEMP/fix}" args=() code=0
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then args+=("$arg"); fi
        done <<< "$ARGS"
        if [ -n "$PYTHON" ] && [ "$COMMAND" != propose ]; then args+=(--python "$PYTHON"); fi
        case "$COMMAND" in
          review)
            sarif="$RUNNER_TEMP/fixer-bot.sarif"
            "$bot" review --base "$BASE" --format github --sarif "$sarif" "${args[@]}" || code=$?
            echo "sarif=$sarif" >> "$GITHUB_OUTPUT" ;;
          fix)
            "$bot" fix --out "$out" --dry-run --sandbox require "${args[@]}" -- "$ISSUE" || code=$?
            echo "out=$out" >> "$GITHUB_OUTPUT" ;;
          propose)
            "$bot" propose --issue "$ISSUE" "${args[@]}" -- "$out" || code=$? ;;
          *)
            echo "::error::command must be review, fix or propose"
            code=2 ;;
        esac
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        # No fix is an answer too, which the job that proposes passes on.
        if [ "$COMMAND $code" != "fix 1" ]; then exit "$code"; fi
