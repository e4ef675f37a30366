#!/usr/bin/env bash
# Runs a command with a network of only loopback, and with mounts of its own.
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"
flags=(--net --mount)
((EUID == 0)) || flags+=(--map-root-user)
exec unshare "${flags[@]}" bash -c 'ip link set lo up && exec "$@"' isolated "$@"
