#!/usr/bin/env bash
# Checks that Table 1 from a Slurm array of three shards equals Table 1 from one process.
#
#   scripts/slurm-one-node.sh scripts/slurm-check.sh
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
export EXPERIMENTS=${EXPERIMENTS:-$root/target/release/experiments}
config=$root/experiments/table1.toml
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$EXPERIMENTS" run "$config" --out "$work/single" >/dev/null
merge=$("$root/scripts/slurm-array.sh" "$config" "$work/the array" 3)
for _ in {1..300}; do
    [[ -z $(squeue --noheader --jobs="$merge") ]] && break
    sleep 1
done
tail -n +1 "$work/the array"/logs/*.log
cmp "$work/single/scores.csv" "$work/the array/scores.csv"
echo "The array's scores.csv is identical to that of one process."
