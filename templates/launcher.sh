#!/bin/sh
# Written by cwm, which overwrites it.
home={{home}}
node={{node}}
other_node={{otherNode}}

# The plugin has seven start hooks, and the default room needs four. If nothing could set a larger one, the rest can go.
case "$*" in "start-part --part "[5-7]*)
  [ "${CWM_MAX_CONTEXT_CHARS:-60000}" -le 30000 ] 2>/dev/null && exit 0
  if [ -z "$CWM_MAX_CONTEXT_CHARS$CWM_PROJECT_ROOT" ] && [ -d "${CLAUDE_PROJECT_DIR:-/nowhere}/.git" ]; then
    grep -qs CWM_MAX_CONTEXT_CHARS "$CLAUDE_PROJECT_DIR"/.claude/settings*.json
    [ $? = 1 ] && exit 0
  fi ;;
esac

# This folder may be mounted under another home, as in a devcontainer, so the engine is first looked for from here.
case "$0" in /* | ?:*) self=$0 ;; *) self=$PWD/$0 ;; esac
for engine in {{engines}}; do
  [ -f "$engine/cwm.cjs" ] && break
done

# The Node that installed cwm is known to be new enough. If it has gone, or the home is another, look for one that is.
if [ "$HOME" != "$home" ] || [ ! -x "$node" ]; then
  for node in "$node" "$other_node" "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node \
    /opt/homebrew/opt/node*/bin/node /usr/local/opt/node*/bin/node "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node \
    "${FNM_DIR:-$HOME/.local/share/fnm}"/node-versions/*/installation/bin/node "$HOME"/.fnm/node-versions/*/installation/bin/node \
    "$HOME/Library/Application Support/fnm"/node-versions/*/installation/bin/node "$HOME"/.volta/tools/image/node/*/bin/node \
    "$HOME"/.local/share/mise/installs/node/*/bin/node "$HOME"/.asdf/installs/nodejs/*/bin/node "${node%/*/*/*}"/*/bin/node ""; do
    case "$node" in /* | ?:*) [ -x "$node" ] && case "$("$node" --version 2>/dev/null)" in v[2-9][0-9].*) break ;; esac ;; esac
  done
fi
if [ -z "$node" ]; then
  reason="cwm cannot run: Node 20 or later was not found. Install it, then run cwm init again."
  case "{{program}} $*" in "hook.cjs session-start"* | "hook.cjs start --part 1")
    [ -f "$engine/greet.sh" ] && exec sh "$engine/greet.sh" "$reason"
    printf '{"systemMessage":"%s"}' "$reason" && exit 0 ;;
  esac
  echo "$reason" >&2 && exit 1
fi
export CWM_SCRIPTS_DIR="${CWM_SCRIPTS_DIR:-{{scriptsDir}}}"
exec "$node" "$engine"/{{program}} "$@"
