#!/bin/bash
# Submits sweep.sbatch to a one-node Slurm of its own, and compares the merged sweep with an unsharded one.
# Run it as root, from the top of the repository: make slurm-test.
set -euo pipefail
PATH=$PATH:/usr/sbin

fail() {
	echo "slurm-test: $*" >&2
	exit 1
}

for tool in munged mungekey slurmctld slurmd sbatch ss; do
	command -v "$tool" >/dev/null ||
		fail "no $tool: apt-get install --no-install-recommends slurmctld slurmd slurm-client munge iproute2"
done
((EUID == 0)) || fail "slurmd needs root"

script=$PWD/contrib/slurm/sweep.sbatch
port=${SLURM_TEST_PORT:-26817}
[[ -z $(ss -Hltn "sport = :$port or sport = :$((port + 1))") ]] || fail "port $port or the next is taken: set SLURM_TEST_PORT"
tmp=$(mktemp -d)
export SLURM_CONF=$tmp/slurm.conf
daemons=()

# await SECONDS COMMAND... retries until the command succeeds.
await() {
	local end=$((SECONDS + $1))
	shift
	until "$@"; do
		((SECONDS < end)) || return 1
		sleep 0.3
	done
}
idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }
drained() { local jobs && jobs=$(squeue -h) && [[ -z $jobs ]]; }
listening() { [[ -n $(ss -Hltn "sport = :$1") ]]; }

stop() {
	local status=$? i
	set +e
	((status == 0)) || tail -n 15 "$tmp"/*.log "$tmp"/*/collsim-*.log >&2
	if [[ -n ${submitted:-} ]]; then
		scancel --partition=test
		await 15 drained
	fi
	for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
		kill "${daemons[i]}" 2>/dev/null
		wait "${daemons[i]}"
	done
	rm -rf "$tmp"
	exit "$status"
}
trap stop EXIT
trap 'exit 130' INT TERM

work="$tmp/a folder's name"
chmod 755 "$tmp" # munged requires that its socket can be reached
mkdir "$work" "$tmp/state" "$tmp/spool"
if [[ -z ${COLLSIM:-} ]]; then
	export COLLSIM=$work/collsim
	go build -buildvcs=false -o "$COLLSIM" ./cmd/collsim
fi

# With NoInAddrAny the daemons bind to the address of the host's name, so they get a namespace where it is localhost.
as_localhost=(unshare --uts sh -c 'hostname localhost && exec "$@"' sh)
cat >"$SLURM_CONF" <<CONF
ClusterName=collsim
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$tmp/munge.socket
StateSaveLocation=$tmp/state
SlurmdSpoolDir=$tmp/spool
SlurmctldPidFile=$tmp/slurmctld.pid
SlurmdPidFile=$tmp/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=localhost Default=YES State=UP
CONF
# Slurm 22.05 must load some cgroup plugin. That for v1 does nothing while no other plugin uses it; v2 needs systemd.
echo CgroupPlugin=cgroup/v1 >"$tmp/cgroup.conf"

mungekey --create --keyfile="$tmp/munge.key"
munged --foreground --key-file="$tmp/munge.key" --socket="$tmp/munge.socket" \
	--pid-file="$tmp/munged.pid" --seed-file="$tmp/munged.seed" >"$tmp/munged.log" 2>&1 &
daemons+=($!)
await 10 test -S "$tmp/munge.socket" || fail "munged did not start"

# start PORT DAEMON... starts a daemon, and requires that it listens on loopback alone.
start() {
	"${as_localhost[@]}" "${@:2}" >"$tmp/$2.log" 2>&1 &
	daemons+=($!)
	await 10 listening "$1" || fail "$2 did not start"
	[[ $(ss -Hltn "sport = :$1" | awk '{print $4}') == "127.0.0.1:$1" ]] || fail "$2 listens beyond loopback"
}
start "$port" slurmctld -D
start "$((port + 1))" slurmd -D -N localhost
await 20 idle || fail "the node did not come up"

cd "$work"
cat >"my sweep.yaml" <<'YAML'
collective: {op: allreduce, protocol: simple}
ranks: 2
explore: {mode: sample, schedules: 20}
sweep:
  topology: [mi300x, mi355x]
YAML
vary=(--vary "policy.post_send_fence=none,cheap,system")
submitted=yes
sbatch --array=1-4 "$script" "my sweep.yaml" "my shards" "${vary[@]}"
await 120 drained || fail "the jobs did not end"
jobs=$(squeue -h --states=all -o '%j %T' | sort | uniq -c | xargs)
[[ $jobs == "1 collsim-merge COMPLETED 4 collsim-sweep COMPLETED" ]] || fail "the jobs ended as: $jobs"

"$COLLSIM" sweep "my sweep.yaml" "${vary[@]}" | diff - "my shards/report.txt" || fail "the merge job's report differs"
"$COLLSIM" sweep "my sweep.yaml" "${vary[@]}" --format json >whole.json
"$COLLSIM" merge "my shards" --format json | diff whole.json - || fail "the merged JSON differs"
cat "my shards/report.txt"
echo "slurm-test: 4 shards on $(sinfo --version) merged to the unsharded result"
