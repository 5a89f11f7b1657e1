#!/bin/bash
#SBATCH --job-name=collsim-sweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --array=1-8
#SBATCH --output=collsim-%A_%a.log

# Runs a sweep as a job array, one shard to a task, and then merges the shards into DIR/report.txt.
#
#   sbatch --array=1-16 --cpus-per-task=8 sweep.sbatch SCENARIO DIR [FLAG of collsim sweep...]
#
# SCENARIO and DIR must be on a file system that all nodes share. To resume, submit the same command again.
# COLLSIM names the binary, if it is not on PATH. SHARDS gives the number of shards, if the array holds only some.
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
	echo "usage: sbatch --array=1-N sweep.sbatch SCENARIO DIR [FLAG...]" >&2
	exit 2
fi
scenario=$1 dir=$2
shift 2
collsim=${COLLSIM:-collsim}

if [[ -z ${SHARDS:-} ]] && ((SLURM_ARRAY_TASK_MIN != 1 || SLURM_ARRAY_TASK_MAX != SLURM_ARRAY_TASK_COUNT)); then
	echo "the array must be 1-N; to run only some shards, set SHARDS=N" >&2
	exit 2
fi

# The merge waits on afterany, not afterok: if a task dies it still runs, and names the missing shard.
if ((SLURM_ARRAY_TASK_ID == SLURM_ARRAY_TASK_MIN)); then
	sbatch --job-name=collsim-merge --dependency="afterany:$SLURM_ARRAY_JOB_ID" \
		--partition="$SLURM_JOB_PARTITION" ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
		--output="collsim-${SLURM_ARRAY_JOB_ID}_merge.log" /dev/stdin "$collsim" "$dir" <<-'MERGE' ||
		#!/bin/sh
		exec "$1" merge -- "$2" >"$2/report.txt"
	MERGE
		echo "the merge was not submitted: run collsim merge when the array ends" >&2
fi

exec "$collsim" sweep --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@" \
	--shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --out "$dir" -- "$scenario"
