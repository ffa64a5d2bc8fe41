#!/usr/bin/env bash
# Usage: sbatch [options] slurm/validate.sbatch REPORT.h5 [kiln validate options]
# Runs the exact-answer suite on the cluster's own nodes, compiler and MPI. Fails if a check does.
#SBATCH --job-name=kiln-validate
#SBATCH --time=30
set -euo pipefail

kiln=${KILN:-$(command -v kiln || echo build/kiln)}
report=${1:?usage: sbatch [options] slurm/validate.sbatch REPORT.h5 [kiln validate options]}

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --cpus-per-task="$OMP_NUM_THREADS" \
    --cpu-bind=cores "$kiln" validate -o "$report" "${@:2}"
