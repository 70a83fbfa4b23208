#!/usr/bin/env bash
# Walks through a made-up set of river gauges. Usage: demo.sh PROGRAM
set -euo pipefail
program=$(realpath "$1")
cd "$(dirname "$0")"
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT

# step TITLE STATEMENT...: each statement runs in a new process, on the same directory.
step() {
  printf '\n== %s\n' "$1"
  local statement
  for statement in "${@:2}"; do
    printf '> %s;\n' "$statement"
    "$program" shell --data "$data" --test-mode --format table -e "$statement"
  done
}

step "A typed table takes SQL" \
  "CREATE TABLE levels (station TEXT, day DATE, metres DOUBLE, PRIMARY KEY (station, day))" \
  "INSERT INTO levels VALUES ('st-01', '2026-03-01', 1.5), ('st-01', '2026-03-02', 2), ('st-03', '2026-03-01', 10.25)" \
  "UPDATE levels SET metres = metres - 0.25 WHERE station = 'st-03'" \
  "SELECT station, MAX(day) AS latest, AVG(metres) AS mean FROM levels GROUP BY station ORDER BY mean DESC"
step "A table of families has columns with rules of their own" \
  "CREATE TABLE stations (name MAX_VERSIONS 1, river, reading MAX_VERSIONS 3, visits COUNTER, INDEX river)"
step "Load a file with a row on each line" \
  "LOAD DATA INFILE 'stations.tsv' INTO TABLE stations" \
  "SELECT COUNT(*) FROM stations" \
  "SELECT * FROM stations WHERE ROW = 'st-04'"
step "A column keeps its versions, newest first" \
  "INSERT INTO stations VALUES ('st-01', 'reading:level', '1.58'), ('st-01', 'reading:level', '1.71')" \
  "SELECT reading:level FROM stations WHERE ROW = 'st-01' DISPLAY_TIMESTAMPS"
step "Counters add up" \
  "INSERT INTO stations VALUES ('st-03', 'visits', '+2'), ('st-03', 'visits', '+3')" \
  "SELECT visits FROM stations"
step "Queries combine one index for each attribute" \
  "CREATE INDEX by_level ON stations (reading:level NUMERIC)" \
  "SELECT name, reading FROM stations WHERE river = 'Lyde' OR reading:level < 1 ORDER BY name" \
  "EXPLAIN ANALYZE SELECT name FROM stations WHERE river = 'Lyde' OR reading:level < 1" \
  "SELECT river, COUNT(*), MAX(reading:level) FROM stations GROUP BY river"
step "Delete a row" \
  "DELETE * FROM stations WHERE ROW = 'st-05'" \
  "SELECT name FROM stations WHERE ROW >= 'st-04'"

printf '\nTry it yourself: %s shell --data DIRECTORY\n' "$1"
