# Sourced by each hook. It uses only the shell's own commands and Git, as a GUI client's PATH may hold little else.

if ! command -v node >/dev/null 2>&1; then
  recorded=$(git config --get intrinsic-ledger.node) || recorded=
  if [ ! -x "$recorded" ]; then
    echo "intrinsic-ledger: blocked, because the check cannot run: there is no node on PATH${recorded:+, nor at $recorded}" >&2
    echo "  help: in a terminal where node works, run: intrinsic-ledger hooks install" >&2
    exit 2
  fi
  # On Windows, `pwd` spells the folder with no backslash, and with no colon after the drive to split PATH at.
  PATH=$(cd "${recorded%[/\\]*}" && pwd):$PATH
  export PATH
fi

# Git names its files from the top of the work tree, and the catalog may lie in a folder below it.
anchor_to_work_tree() {
  case ${GIT_INDEX_FILE:-/} in [/\\]* | ?:*) ;; *) export GIT_INDEX_FILE="$PWD/$GIT_INDEX_FILE" ;; esac
  case ${GIT_DIR:-/} in [/\\]* | ?:*) ;; *) export GIT_DIR="$PWD/$GIT_DIR" ;; esac
  if [ -n "${GIT_DIR-}" ] && [ -e .git -o -n "${GIT_WORK_TREE-}" ]; then export GIT_WORK_TREE="$PWD"; fi
}

# Hands the process over to the command line. `hooks` is the folder of this file.
intrinsic_ledger() {
  bin=$hooks/../dist/bin/intrinsic-ledger.js
  [ -f "$bin" ] && exec node "$bin" "$@"
  echo "intrinsic-ledger: blocked, because the check cannot run: $bin is missing" >&2
  echo "  help: install the project's packages again, as with: npm install" >&2
  exit 2
}
