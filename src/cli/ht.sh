#!/bin/sh
# Stands in for Hypertable's `ht`, so that `ht shell` scripts run against the local server, or the
# one that COLONNADE_SERVER names as HOST:PORT.
case ${1:-} in
  shell | hypertable) shift ;;
  *)
    echo "Usage: ht shell [OPTION...]   (colonnade --help has the other commands)" >&2
    exit 2
    ;;
esac

program="$(dirname "$(readlink -f "$0")")/colonnade"
set -- --dialect hypertable "$@"
for argument; do
  case $argument in
    --connect | --connect=* | --data | --data=*) exec "$program" shell "$@" ;;
  esac
done
exec "$program" shell --connect "${COLONNADE_SERVER:-127.0.0.1:15867}" "$@"
