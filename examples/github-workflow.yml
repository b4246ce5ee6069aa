# Copy this to .github/workflows/intrinsics.yml, in a repository that has intrinsic-ledger in its package.json.
name: Intrinsics

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Every commit is judged, and a shallow clone is exit 2.
          persist-credentials: false
      # No ref leads to the commits that a forced push dropped, so the checkout lacks them.
      - name: Fetch the tip that a forced push replaced
        if: ${{ github.event.forced }}
        env:
          BEFORE: ${{ github.event.before }}
          TOKEN: ${{ github.token }}
        run: |
          # shellcheck disable=SC2016
          git -c credential.helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f' fetch origin "$BEFORE"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci

      # The base comes from the event. With llc on the runner, leave out --recorded and the probes really run.
      - name: Check the outputs, the probes and the ledger's history
        run: npx --no-install intrinsic-ledger check-intrinsics --recorded --format github

      - name: Show what the pull request changes
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          BASE: ${{ github.base_ref }}
        run: npx --no-install intrinsic-ledger diff "origin/$BASE...HEAD" --format markdown >> "$GITHUB_STEP_SUMMARY"
