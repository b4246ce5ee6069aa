name: intrinsic-ledger
description: Checks that a pull request or a push keeps every published ID, and shows what it changes.
branding:
  icon: list
  color: green

inputs:
  ledger:
    description: The file that holds the IDs, for a repository with no policy and no preset.
  tables:
    description: The tables of that file to check, one a line. The default is all of them.
  policy:
    description: The policy file. The default is policy/policy.toml, or the preset that fits the repository.
  preset:
    description: A shipped policy, such as slang.
  base-ref:
    description: The published branch, such as origin/main. The default comes from the event.
  checkout:
    description: Whether to check out the event's commit, true or false. By default it is, unless the job has done so.
  working-directory:
    description: The project's folder in the workspace.
    default: .
  token:
    description: A token that can read the repository.
    default: ${{ github.token }}

# Inputs and event values reach a script only through `env`, since a branch's name may hold shell syntax.
runs:
  using: composite
  steps:
    - name: See what the job already has
      id: has
      shell: bash
      env:
        CHECKOUT: ${{ inputs.checkout }}
        FOLDER: ${{ inputs.working-directory }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
      run: |
        # A self-hosted runner keeps the last job's checkout, so a workspace that is not empty may hold any commit.
        head=$(git -C "$FOLDER" rev-parse --verify --quiet HEAD 2> /dev/null) || head=none
        merges() { [[ $(git -C "$FOLDER" cat-file commit "$head" 2> /dev/null | sed -n 3p) = "parent $1" ]]; }
        if [ -n "$CHECKOUT" ]; then
          if [ "$CHECKOUT" = false ]; then echo "checkout=true" >> "$GITHUB_OUTPUT"; fi
        elif [ "$head" = "$GITHUB_SHA" ] || [ "$head" = "$PROPOSED" ] ||
          { [ "$GITHUB_EVENT_NAME" = pull_request_target ] && merges "$PROPOSED"; }; then
          echo "checkout=true" >> "$GITHUB_OUTPUT"
        elif [ "$head" != none ] && [[ ! $GITHUB_EVENT_NAME =~ ^(push|pull_request.*|merge_group)$ ]]; then
          # Such an event is about no change, so the job may have chosen this commit on purpose.
          echo "::error::The workspace holds $head, and the event's commit is $GITHUB_SHA." \
            "Set the input checkout to true to judge the event's, or to false to judge the workspace's."
          exit 2
        fi

        new_enough='const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2017 ? 0 : 1)'
        if node -e "$new_enough" 2> /dev/null; then echo "node=true" >> "$GITHUB_OUTPUT"; fi

    - if: ${{ steps.has.outputs.checkout != 'true' }}
      uses: actions/checkout@v5
      with:
        fetch-depth: 0
        persist-credentials: false
        token: ${{ inputs.token }}

    - if: ${{ steps.has.outputs.node != 'true' }}
      uses: actions/setup-node@v5
      with:
        node-version: 22
        package-manager-cache: false

    - name: Build intrinsic-ledger
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [ ! -f dist/bin/intrinsic-ledger.js ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          node scripts/build.mjs
        fi

    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOKEN: ${{ inputs.token }}
        BEFORE: ${{ github.event.before }}
      run: |
        # shellcheck disable=SC2016
        helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f'
        fetch() { git -c "credential.${GITHUB_SERVER_URL:-https://github.com}.helper=$helper" fetch --quiet --no-recurse-submodules "$@"; }

        # Any branch or tag may be a release.
        wanted=(--force --prune --tags origin '+refs/heads/*:refs/remotes/origin/*')
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then wanted=(--unshallow "${wanted[@]}"); fi
        fetch "${wanted[@]}"

        # No ref leads to the tip that a forced push replaced. If it is gone, the check says whether it needed it.
        if [ "$GITHUB_EVENT_NAME" = push ] && [[ $BEFORE =~ [^0] ]] && ! git cat-file -e "$BEFORE" 2> /dev/null; then
          fetch origin "$BEFORE" || true
        fi

    - name: Show what changed, and check it
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LEDGER: ${{ inputs.ledger }}
        TABLES: ${{ inputs.tables }}
        POLICY: ${{ inputs.policy }}
        PRESET: ${{ inputs.preset }}
        BASE_REF: ${{ inputs.base-ref }}
        BEFORE: ${{ github.event.before }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        tool=(node "$GITHUB_ACTION_PATH/dist/bin/intrinsic-ledger.js")
        options=(${LEDGER:+"--ledger=$LEDGER"} ${POLICY:+"--policy=$POLICY"} ${PRESET:+"--preset=$PRESET"})
        while read -r table; do options+=(${table:+"--table=$table"}); done <<< "$TABLES"

        published=${BASE_REF:-origin/${DEFAULT_BRANCH:-$GITHUB_REF_NAME}}
        if [ -n "$BASE_REF" ] && ! git merge-base --is-ancestor HEAD "$BASE_REF" 2> /dev/null; then range="$BASE_REF...HEAD"
        elif [ -n "$GITHUB_BASE_REF" ]; then range="origin/$GITHUB_BASE_REF...HEAD"
        elif [ -n "$QUEUE_BASE" ]; then range="$QUEUE_BASE..HEAD"
        elif [ "origin/${GITHUB_REF#refs/heads/}" = "$published" ] && [[ $BEFORE =~ [^0] ]]; then range="$BEFORE..HEAD"
        else range="$published...HEAD"
        fi

        # The summary comes first, so that a failed check has one too. Only the check decides how the step ends.
        "${tool[@]}" diff "${options[@]}" --format markdown -- "$range" >> "$GITHUB_STEP_SUMMARY" ||
          echo "The IDs could not be compared. The job's log says why." >> "$GITHUB_STEP_SUMMARY"
        "${tool[@]}" check-abi-history "${options[@]}" ${BASE_REF:+"--base-ref=$BASE_REF"} --format github
