#!/usr/bin/env bash
# Runs the portable tests and the main job as Windows programs, under Wine. Arguments go to vitest.
# It needs root on Debian for x64, and micromamba. What it installs stays in $TEST_WINE_DIR for the next run.
set -euo pipefail
repo=$(cd "$(dirname "$0")/../.." && pwd)
work=${TEST_WINE_DIR:-/var/cache/cwm-wine}

if [ "$(id -u)" != 0 ] || ! hash apt-get micromamba unshare 2>/dev/null; then
  echo "test:windows needs root, apt-get, unshare and micromamba. A Debian container with micromamba will do." >&2
  exit 1
fi
mkdir -p "$work/home"
work=$(cd "$work" && pwd -P)

# Debian 12's Wine 8 cannot load claude.exe. So Wine 10 is unpacked into a tree of Debian 13, from apt's own mirror.
install_wine() {
  [ ! -e "$work/root/done" ] || return 0
  apt-get update -qq
  hash mmdebstrap 2>/dev/null || apt-get install -y -qq --no-install-recommends mmdebstrap
  local mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  rm -rf --one-file-system "$work/root"
  mmdebstrap --quiet --variant=essential --dpkgopt=force-unsafe-io --include=wine,wine64 trixie "$work/root" "$mirror"
  mkdir -p "$work/root$work"
  touch "$work/root/done"
}

install_node() {
  [ -f "$work/node/node.exe" ] ||
    micromamba create -y -q -c conda-forge --override-channels --platform win-64 -p "$work/node" nodejs=22.22.2
}

# Linux's npm installs Windows' packages, as npm is very slow under Wine.
install_packages() (
  cd "$work/src/$1"
  cmp -s package-lock.json node_modules/installed.json && return
  npm ci --os=win32 --cpu=x64 --ignore-scripts --no-audit --no-fund --loglevel=error "${@:2}"
  cp package-lock.json node_modules/installed.json
)

copy_sources() {
  mkdir -p "$work/src"
  rm -rf "$work/src"/{src,templates,scripts,hooks,scratch}
  find "$work/src" -name node_modules -prune -o -name '*.ts' -print0 | xargs -0r rm
  tar -C "$repo" --exclude=node_modules -c src templates scripts hooks test LICENSE ./*.json | tar -x -C "$work/src"
  install_packages .
  install_packages test/client --omit=dev
  node "$repo/scripts/build.mjs" "$work/src/scratch/dist"
}

# The mounts are private, and go with the command. Wine names the home after USER.
inside() {
  # shellcheck disable=SC2016
  unshare -m sh -c 'mount --rbind /dev "$0/root/dev" && mount -t proc proc "$0/root/proc" &&
    mount --bind "$0" "$0/root$0" && exec chroot "$0/root" "$@"' "$work" \
    /usr/bin/env -i -C "$work/src" PATH=/usr/bin HOME="$work/home" USER="Имя Фамилия" LANG=C.UTF-8 \
    XDG_RUNTIME_DIR=/tmp WINEPREFIX="$work/prefix" WINEDEBUG=-all CI=1 NO_COLOR=1 "$@"
}

# Node under Wine cannot write to a pipe of Linux's, so its output goes by a file.
wine() {
  local status=0
  inside WINEDLLOVERRIDES="$1" timeout 900 wine "${@:2}" </dev/null >"$work/output" 2>&1 || status=$?
  cat "$work/output"
  return $status
}

install_wine
install_node
copy_sources
trap 'inside wineserver -k || true' EXIT
[ -d "$work/prefix" ] || wine "mscoree,mshtml=" wineboot -i
rm -rf "$work"/prefix/drive_c/users/*/"Дом "*
wine "mshtml=" "$work/node/node.exe" node_modules/vitest/vitest.mjs run -c test/windows/vitest.config.js "$@"
