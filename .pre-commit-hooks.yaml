- id: intrinsic-ledger
  name: intrinsic-ledger
  description: Judges the staged IDs and generated files. Under `pre-commit run`, also the committed ones.
  entry: hooks/from-checkout pre-commit
  language: script
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: intrinsic-ledger-merge
  name: intrinsic-ledger
  description: Judges the result of a merge that had no conflict.
  entry: hooks/from-checkout pre-merge-commit
  language: script
  stages: [pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: intrinsic-ledger-push
  name: intrinsic-ledger
  description: Judges the commits that are about to be pushed.
  entry: hooks/from-checkout pre-push
  language: script
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
