#!/bin/sh
# Written by cwm, which overwrites it.
engine={{engine}}
node={{node}}
scripts={{scriptsDir}}
# The Node that installed cwm is known to be new enough. If it has gone, look for another that is.
if [ ! -x "$node" ]; then
  for node in "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node \
    "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node "$HOME"/.volta/tools/image/node/*/bin/node \
    "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node "$HOME"/.local/share/mise/installs/node/*/bin/node \
    "$HOME"/.asdf/installs/nodejs/*/bin/node "${node%/*/*/*}"/*/bin/node ""; do
    case "$node" in /*) case "$("$node" --version 2>/dev/null)" in v[2-9][0-9].*) break ;; esac ;; esac
  done
  if [ -z "$node" ]; then
    echo "cwm cannot run: Node 20 or later was not found. Install it, then run cwm init again." >&2
    exit 1
  fi
fi
export CWM_SCRIPTS_DIR="${CWM_SCRIPTS_DIR:-$scripts}"
exec "$node" "$engine"/{{program}} "$@"
