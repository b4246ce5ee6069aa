# The main job: the outputs, the PTX probes and the ledger's history since BASE.
[positional-arguments]
check-intrinsics *BASE:
    @npm run --silent check-intrinsics -- "$@"
