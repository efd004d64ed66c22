# Reviews every merge request, and answers the issues labelled `fixer-bot`.
#
# GitLab starts no pipeline for a label. The labelled issues are swept by any pipeline of the default branch
# that a schedule starts, or a person with "New pipeline". Where variables may be set, FIXER_BOT=12 fixes one
# issue, FIXER_BOT=!12 answers the review of a merge request, and FIXER_BOT=sweep makes any pipeline sweep.
#
# Store GITLAB_TOKEN twice, masked and protected: with `read_api` for the environment fixer-bot/read, and
# with `api` and the Developer role for the environment fixer-bot/propose.

.fixer-bot:
  image: python:%PYTHON%
  inherit:
    default: false
  variables:
    FIXER_BOT_SOURCE: %SOURCE%
    GIT_DEPTH: "0" # the merge base
  before_script:
    - %OWN_PYTHON_COMMAND% -I -m venv /tmp/fixer-bot
    - /tmp/fixer-bot/bin/pip install --quiet "$FIXER_BOT_SOURCE"
    - ln -sf /tmp/fixer-bot/bin/fixer-bot /usr/local/bin

.fixer-bot-dependencies:
  cache:
    key: fixer-bot-%PYTHON%
    paths: [.fixer-bot-downloads]
  script: &dependencies
    - |
      export XDG_CACHE_HOME="$PWD/.fixer-bot-downloads"
      mkdir -p "$XDG_CACHE_HOME" && echo '*' > "$XDG_CACHE_HOME/.gitignore"
      %INSTALL%
      deactivate
      unset XDG_CACHE_HOME

# Without fixer-bot, which may be what could not be installed.
.fixer-bot-telling:
  script: &telling
    - |
      api() {
        curl --silent --show-error --fail --retry 3 --header "PRIVATE-TOKEN: $GITLAB_TOKEN" \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/$1" "${@:2}"
      }
      tell() {
        log=$CI_PIPELINE_URL on=issues/$1
        case "$1" in '!'*) on=merge_requests/${1#?} ;; esac
        api "$on/notes" --output /dev/null --header "Content-Type: application/json" \
          --data "{\"body\": \"%NOT_STARTED%\"}"
      }

fixer-bot-review:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  extends: [.fixer-bot, .fixer-bot-dependencies]
  needs: []
  script:
    - *dependencies
    # A merged results pipeline also holds the target branch's newer commits, and only it sets the first.
    - export BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - fixer-bot review --base "$BASE" --run --python /tmp/project/bin/python --sarif fixer-bot.sarif
  artifacts:
    when: always
    paths: [fixer-bot.sarif]

fixer-bot-choose:
  rules: &sweeping
    - if: &not-sweeping $CI_PIPELINE_SOURCE == "parent_pipeline" || $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: never
    - if: &asked-to-sweep $FIXER_BOT || $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  extends: .fixer-bot
  needs: []
  environment: {name: fixer-bot/read, action: access}
  script:
    - |
      case "${FIXER_BOT:-sweep}" in
        sweep) issues=$(fixer-bot issues --label fixer-bot --limit %SWEEP%) ;;
        *[!0-9\!]*) echo "FIXER_BOT is neither sweep nor a number." >&2; exit 1 ;;
        *) issues=$FIXER_BOT ;;
      esac
    # A pipeline for each issue, so that no fix can touch another's files.
    - |
      if [ -z "$issues" ]; then
        echo 'nothing: {variables: {GIT_STRATEGY: none}, script: [echo No issue is waiting.]}'
      else
        for issue in $issues; do
          echo "'issue $issue':"
          echo "  variables: {FIXER_BOT_NUMBER: '$issue'}"
          echo "  trigger: {include: .gitlab/fixer-bot.yml, strategy: depend}"
        done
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
  extends: [.fixer-bot, .fixer-bot-dependencies]
  environment: {name: fixer-bot/read, action: access}
  script:
    - command -v bwrap || (apt-get update -qq && apt-get install -qq bubblewrap)
    - *dependencies
    # To use a model, add --model PROVIDER:NAME here, and its extra to FIXER_BOT_SOURCE.
    # Exit 1 is "no fix", which the next job reports on the issue.
    - |
      fixer-bot fix "$FIXER_BOT_NUMBER" --out fixer-bot-out --python /tmp/project/bin/python \
        --dry-run --sandbox require --require-proof --time-limit 1200 || test $? -eq 1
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
    - out=$PWD/fixer-bot-out
    - cd /tmp && git clone --quiet --no-checkout "$CI_REPOSITORY_URL" clone
    - touch /tmp/fixer-bot-started
    - fixer-bot propose "$out" --repo clone --issue "$FIXER_BOT_NUMBER" --log-url "$CI_PIPELINE_URL"
  after_script:
    - *telling
    - test -e /tmp/fixer-bot-started || tell "$FIXER_BOT_NUMBER"

# Where the issues could not even be chosen, those that are waiting are told so, once.
fixer-bot-explain:
  rules:
    - if: *not-sweeping
      when: never
    - if: *asked-to-sweep
      when: on_failure
  image: python:%PYTHON%
  inherit:
    default: false
  needs: [{job: fixer-bot-choose, artifacts: false}]
  environment: {name: fixer-bot/propose, action: access}
  variables:
    GIT_STRATEGY: none
  script:
    - *telling
    - |
      case "${FIXER_BOT:-sweep}" in
        sweep)
          api "issues?labels=fixer-bot&state=opened&per_page=%SWEEP%" | python -I -c '
      import json, sys
      for issue in json.load(sys.stdin):
          if not issue.get("merge_requests_count"):
              print(issue["iid"])' | while read -r issue; do
            notes=$(api "issues/$issue/notes?per_page=100")
            case "$notes" in *fixer-bot:status*) ;; *) tell "$issue" ;; esac
          done ;;
        *[!0-9\!]*) ;;
        *) tell "$FIXER_BOT" ;;
      esac
