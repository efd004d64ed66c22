# Reviews every merge request, and answers the issues labelled `fixer-bot`.
#
# GitLab starts no pipeline for a label. Set the variable FIXER_BOT=sweep on a schedule, or on a pipeline
# trigger that a webhook for issue events calls. FIXER_BOT=12 fixes one issue; FIXER_BOT=!12 answers the
# review of a merge request.
#
# Store GITLAB_TOKEN twice, masked and protected: with `read_api` for the environment fixer-bot/read, and
# with `api` and the Developer role for the environment fixer-bot/propose.

.fixer-bot:
  image: python:3.12
  inherit:
    default: false
  variables:
    FIXER_BOT_SOURCE: %SOURCE%
    GIT_DEPTH: "0" # the merge base
  before_script:
    - python -I -m venv /tmp/fixer-bot
    - /tmp/fixer-bot/bin/pip install --quiet "$FIXER_BOT_SOURCE"
    - ln -s /tmp/fixer-bot/bin/fixer-bot /usr/local/bin

# Edit this: the environment needs whatever the project's code and tests import.
.fixer-bot-dependencies: &dependencies
  - python -m venv /tmp/project
  - /tmp/project/bin/pip install --quiet pytest
  - if [ -f requirements.txt ]; then /tmp/project/bin/pip install --quiet -r requirements.txt; fi
  - |
    if [ -f setup.py ] || grep -qsE '^\[(project|build-system)\]' pyproject.toml; then
      /tmp/project/bin/pip install --quiet -e .
    fi

fixer-bot-review:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  extends: .fixer-bot
  needs: []
  script:
    - *dependencies
    # A merged results pipeline also holds the target branch's newer commits, and only it sets the first.
    - export BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - fixer-bot review --base "$BASE" --python /tmp/project/bin/python --format sarif --warn-only > fixer-bot.sarif
    - fixer-bot review --base "$BASE" --python /tmp/project/bin/python
  artifacts:
    when: always
    paths: [fixer-bot.sarif]

fixer-bot-choose:
  rules: &sweeping
    - if: $FIXER_BOT && $CI_PIPELINE_SOURCE != "parent_pipeline" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  extends: .fixer-bot
  needs: []
  environment: {name: fixer-bot/read, action: access}
  script:
    - |
      case "$FIXER_BOT" in
        sweep) issues=$(fixer-bot issues --label fixer-bot --limit %SWEEP%) ;;
        *[!0-9\!]*) echo "FIXER_BOT is neither sweep nor a number." >&2; exit 1 ;;
        *) issues=$FIXER_BOT ;;
      esac
    # A pipeline for each issue, so that no fix can touch another's files.
    - |
      if [ -z "$issues" ]; then
        echo 'nothing: {variables: {GIT_STRATEGY: none}, script: [echo No issue is waiting.]}'
      else
        echo 'issue:'
        echo '  trigger: {include: .gitlab/fixer-bot.yml, strategy: depend}'
        echo '  parallel:'
        echo '    matrix:'
        echo '      - FIXER_BOT_NUMBER:'
        for issue in $issues; do echo "          - '$issue'"; done
      fi > fixer-bot-matrix.yml
  artifacts:
    paths: [fixer-bot-matrix.yml]

fixer-bot-sweep:
  rules: *sweeping
  needs: [fixer-bot-choose]
  resource_group: fixer-bot
  trigger:
    include:
      - artifact: fixer-bot-matrix.yml
        job: fixer-bot-choose
    strategy: depend

# Runs the issue's example, which a stranger may have written, so its token can only read.
fixer-bot-fix:
  rules:
    - if: $FIXER_BOT_NUMBER && $CI_PIPELINE_SOURCE == "parent_pipeline"
  extends: .fixer-bot
  environment: {name: fixer-bot/read, action: access}
  script:
    - apt-get update -qq && apt-get install -qq bubblewrap
    - *dependencies
    # To use a model, add --model PROVIDER:NAME here, and its extra to FIXER_BOT_SOURCE.
    # Exit 1 is "no fix", which the next job reports on the issue.
    - |
      fixer-bot fix "$FIXER_BOT_NUMBER" --out fixer-bot-out --python /tmp/project/bin/python \
        --dry-run --sandbox require --require-evidence --time-limit 1200 || test $? -eq 1
  artifacts:
    when: always
    paths: [fixer-bot-out]
    expire_in: 7 days

# Holds the token that can write, so it runs nothing of the project's or the issue's.
fixer-bot-propose:
  rules:
    - if: $FIXER_BOT_NUMBER && $CI_PIPELINE_SOURCE == "parent_pipeline"
      when: always
  extends: .fixer-bot
  needs: [fixer-bot-fix]
  environment: {name: fixer-bot/propose, action: access}
  variables:
    GIT_STRATEGY: none # artifacts are unpacked over the checkout, so it works in a clone of its own
  script:
    - cd /tmp && git clone --quiet --no-checkout "$CI_REPOSITORY_URL" clone
    - fixer-bot propose "$CI_PROJECT_DIR/fixer-bot-out" --repo clone --issue "$FIXER_BOT_NUMBER"
