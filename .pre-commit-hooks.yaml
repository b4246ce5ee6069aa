- id: intrinsic-ledger
  name: intrinsic-ledger
  description: Judges the staged ledger, catalog and generated files.
  entry: intrinsic-ledger hook pre-commit
  language: node
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: intrinsic-ledger-merge
  name: intrinsic-ledger
  description: Judges the result of a merge that had no conflict.
  entry: intrinsic-ledger hook pre-merge-commit
  language: node
  stages: [pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: intrinsic-ledger-push
  name: intrinsic-ledger
  description: Judges the commits that are about to be pushed.
  entry: intrinsic-ledger hook pre-push
  language: node
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
