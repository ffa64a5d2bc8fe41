#!/usr/bin/env bash
# Usage: sbatch --nodes=N --ntasks-per-node=R --cpus-per-task=C slurm/scaling.sbatch JOB OUT.csv [kiln options]
# Strong scaling: times the same render on 1, 2, 4... N nodes, and checks that the image is the same.
#SBATCH --job-name=kiln-scaling
set -euo pipefail

kiln=${KILN:-$(command -v kiln || echo build/kiln)}
job=${1:?usage: sbatch [options] slurm/scaling.sbatch JOB OUT.csv [kiln options]}
table=${2:?OUT.csv is missing}
options=("${@:3}")
ranks_per_node=$((${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES} / SLURM_JOB_NUM_NODES))
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} LC_ALL=C

scratch=$(mktemp -d "$table.XXXXXX") # beside the table, where every node can reach it
trap 'rm -rf "$scratch"' EXIT

# measure NODES: prints the nodes, the cores, and the clock before start-up and after the last write.
measure() {
    local ranks=$(($1 * ranks_per_node)) start=$EPOCHREALTIME
    srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --nodes="$1" --ntasks=$ranks \
        --cpus-per-task="$OMP_NUM_THREADS" --cpu-bind=cores \
        "$kiln" render "$job" -o "$scratch/$1.h5" --quiet "${options[@]}" >&2
    echo "$1 $((ranks * OMP_NUM_THREADS)) $start $EPOCHREALTIME"
    "$kiln" export "$scratch/$1.h5" "$scratch/$1.pfm" >&2
    if ! cmp --quiet "$scratch/1.pfm" "$scratch/$1.pfm"; then
        echo "scaling.sbatch: the image on $1 nodes differs from that on one" >&2
        exit 1
    fi
}

{
    for ((nodes = 1; nodes < SLURM_JOB_NUM_NODES; nodes *= 2)); do measure $nodes; done
    measure "$SLURM_JOB_NUM_NODES"
} | awk 'BEGIN { print "nodes,cores,seconds,speedup,efficiency" }
    { seconds = $4 - $3; if (NR == 1) first = seconds }
    { printf "%d,%d,%.3f,%.3f,%.3f\n", $1, $2, seconds, first / seconds, first / seconds / $1; fflush() }' |
    tee "$table"
