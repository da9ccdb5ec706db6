#!/usr/bin/env bash
# Starts a private one-node Slurm on loopback, runs a command against it, and stops it.
# Needs root, and Debian's slurm-wlm and munge. It listens on SLURM_PORT (16817) and the next port.
#
#   scripts/slurm-one-node.sh scripts/slurm-check.sh
set -euo pipefail

if (($# == 0)); then
    echo "usage: $0 COMMAND [ARGUMENT...]" >&2
    exit 2
fi
PATH=$PATH:/usr/sbin
host=$(hostname -s)
port=${SLURM_PORT:-16817}
state=$(mktemp -d)
daemons=()

stop() {
    local status=$?
    if ((status != 0)); then
        tail -n 20 "$state"/*.log >&2 || true
    fi
    if ((${#daemons[@]} == 3)); then
        timeout 10 scancel --me || true
    fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap stop EXIT

await() {
    for _ in {1..60}; do
        "$@" && return
        sleep 0.5
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]
}

# munged refuses a socket in a folder that others cannot enter.
chmod 755 "$state"
mkdir "$state/controller" "$state/node"
mungekey --create --keyfile="$state/munge.key"

# Without SLURM_CONF, Slurm's commands would ask DNS for a controller.
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=garchkit
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

munged --foreground --socket="$state/munge.socket" --key-file="$state/munge.key" \
    --pid-file="$state/munged.pid" --seed-file="$state/munge.seed" &>"$state/munged.log" &
daemons+=($!)
await test -S "$state/munge.socket"
slurmctld -D &>"$state/slurmctld.log" &
daemons+=($!)
slurmd -D &>"$state/slurmd.log" &
daemons+=($!)
await node_is_idle

"$@"
