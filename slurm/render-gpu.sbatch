#!/usr/bin/env bash
# Usage: sbatch --ntasks=GPUS [options] slurm/render-gpu.sbatch JOB OUT.h5 [kiln options]
# render.sbatch, which must be in the same folder, with one rank on each GPU.
#SBATCH --job-name=kiln-gpu
#SBATCH --ntasks=1
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=4
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# SLURM runs a copy of this script, but remembers where the original is.
submitted=$(squeue --noheader --job="${SLURM_JOB_ID:?submit this script with sbatch}" --format=%o)
exec bash "$(dirname "${submitted%%.sbatch*}")/render.sbatch" "$@" --device cuda
