#!/bin/sh
# Installed as both bun and tsx. It is neither: it hands their usual commands to this sandbox's node and npm.
name=${0##*/}
if [ "$name" = tsx ]; then exec node "$@"; fi
case $1 in
  install | i | add) shift; exec npm install "$@" ;;
  x) shift; exec npx "$@" ;;
  -e | --eval | -p | --print) exec node "$@" ;;
  run)
    shift
    if [ -f "$1" ]; then exec node "$@"; fi
    case $1 in *.[jt]s | *.[cm][jt]s | *.[jt]sx) exec node "$@" ;; esac
    script=$1
    shift
    exec npm run --silent "$script" -- "$@"
    ;;
  *.[jt]s | *.[cm][jt]s | *.[jt]sx) exec node "$@" ;;
esac
echo "bun $1: not supported. This is Sandglass, not Bun: it has bun FILE, run, -e, -p, install, add and x." >&2
exit 127
