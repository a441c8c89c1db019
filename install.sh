#!/usr/bin/env bash
# Builds cwm if need be, installs it, and sets a project up. It is one function, so that a cut-off download runs nothing.
set -euo pipefail

usage() {
  cat <<'END'
Usage: install.sh [--from SOURCE] [--agent NAME]... [--team] [--local] [PROJECT]

  PROJECT        the folder to set up; by default the current one
  --from SOURCE  a git URL, or a tarball's path or URL (or set CWM_SOURCE); by default the clone that holds this script
  --agent NAME   claude, codex, gemini or agents-md; by default claude
  --team         keep the wiki's changes on a branch of their own, to be shared in a pull request
  --local        for you alone: leave the project's shared settings as they are
END
}

fail() {
  echo "install.sh: $1" >&2
  exit "${2:-1}"
}

need() {
  command -v "$1" >/dev/null || fail "$1 was not found, and is needed to $2. Install it, then run this again."
}

check_node() {
  local cure="Install Node 20.12 or later (https://nodejs.org), then run this again." version
  command -v node >/dev/null || fail "Node was not found. $cure"
  version=$(node --version)
  [[ $version =~ ^v([0-9]+)\.([0-9]+) ]] || fail "node --version printed \"$version\". $cure"
  ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= 20012)) || fail "Node $version is too old. $cure"
}

# Puts the source into the folder $2.
fetch() {
  local source=$1 dir=$2
  if [[ -f $source || $source =~ \.(tgz|tar\.gz)$ ]]; then
    if [[ $source =~ ^https?:// ]]; then
      need curl "download $source"
      curl -fsSL -o "$dir.tgz" "$source" || fail "$source could not be downloaded. Check the address."
      source=$dir.tgz
    fi
    mkdir "$dir"
    tar -xzf - -C "$dir" --strip-components=1 <"${source#file://}" || fail "$1 is not a tarball that can be read."
  else
    need git "clone $source"
    git clone --quiet -- "${source#git+}" "$dir" || fail "$source could not be cloned. Give a git URL or a tarball."
  fi
}

# A packed tarball is built already, and has no src/.
build() {
  local dir=$1
  grep -qs '"name": "claude-wiki-memory"' "$dir/package.json" || fail "The source is not claude-wiki-memory."
  [[ -d $dir/src ]] || return 0
  need npm "build cwm"
  echo "Building cwm"
  (cd "$dir" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null && node scripts/build.mjs) ||
    fail "The build failed, for the reason above. Nothing was installed."
}

main() {
  local source=${CWM_SOURCE:-} project="" flags=() dir
  while (($#)); do
    [[ $1 != --from || $# -gt 1 ]] || fail "--from needs a git URL or a tarball." 2
    [[ $1 != --agent || $# -gt 1 ]] || fail "--agent needs an agent's name." 2
    case $1 in
      --from) source=$2 && shift ;;
      --agent) flags+=("$1" "$2") && shift ;;
      --local | --team | --agent=*) flags+=("$1") ;;
      -h | --help) usage && return ;;
      -*) usage >&2 && fail "$1 is not an option." 2 ;;
      *) if [[ -z $project ]]; then project=$1; else fail "Give one project at a time." 2; fi ;;
    esac
    shift
  done
  [[ -d ${project:-.} ]] || fail "$project is not a folder. Give the project's root."
  check_node

  if [[ -n $source ]]; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    dir=$scratch/cwm
    fetch "$source" "$dir"
  elif [[ -f $script ]]; then
    dir=$(CDPATH="" cd -- "$(dirname -- "$script")" && pwd)
    [[ -n $project || ! $dir -ef . ]] || fail "Name the project to set up: ./install.sh path/to/project" 2
  else
    fail "Piped to bash, this needs a source: bash -s -- --from <git URL or tarball> [project]" 2
  fi
  build "$dir"
  # From a packed tarball's address, init makes the command that teammates are told to run.
  if [[ -d $dir/src ]]; then source=""; fi
  CWM_SOURCE=$source node "$dir/dist/cwm.cjs" init ${flags[@]+"${flags[@]}"} ${project:+-- "$project"}
}

script=${BASH_SOURCE[0]:-}
main "$@" </dev/null
