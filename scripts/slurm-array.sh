#!/usr/bin/env bash
# Runs a speech experiment as a Slurm job array of shards, with a job that merges them afterwards.
# Prints the id of the merge job. Submitting again computes only what is missing.
#
#   scripts/slurm-array.sh CONFIG.toml OUT_DIR SHARDS [options of `experiments run`]
#
#   EXPERIMENTS    the program (default: target/release/experiments)
#   CPUS_PER_TASK  the threads of each shard (default: 1)
# Slurm's own variables apply, such as SBATCH_PARTITION, SBATCH_ACCOUNT and SBATCH_TIMELIMIT.
# The program, the corpus and OUT_DIR must lie on a file system that all nodes share.
set -euo pipefail

if (($# < 3)); then
    echo "usage: $0 CONFIG.toml OUT_DIR SHARDS [options of \`experiments run\`]" >&2
    exit 2
fi
config=$1 out=$2 shards=$3
shift 3
program=${EXPERIMENTS:-$(dirname "$0")/../target/release/experiments}

# A mistake in the file is refused here, and not by every shard after its wait in the queue.
"$program" run "$config" --out "$out" --shard "1/$shards" --dry-run "$@" >&2
force=()
for option; do
    [[ $option == --force ]] && force=(--force)
done
mkdir -p -- "$out/logs"
logs=${out//%/%%}/logs

array=$(
    sbatch --parsable --job-name=garchkit-shard --array="1-$shards" \
        --cpus-per-task="${CPUS_PER_TASK:-1}" --output="$logs/shard-%a.log" \
        /dev/stdin "$program" run "$config" --out "$out" "$@" <<'JOB'
#!/bin/sh
export RAYON_NUM_THREADS="$SLURM_CPUS_PER_TASK"
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
JOB
)

# afterany, since a shard that met one bad file exits non-zero with all its other scores in place,
# and the merge names any shard that is missing or unfinished.
merge=$(
    sbatch --parsable --job-name=garchkit-merge --dependency="afterany:${array%%;*}" \
        --output="$logs/merge.log" /dev/stdin "$program" merge "$out" "${force[@]}" <<'JOB'
#!/bin/sh
exec "$@"
JOB
)
echo "${merge%%;*}"
