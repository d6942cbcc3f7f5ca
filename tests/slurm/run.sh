#!/bin/bash
# Runs a job from `frazil farm` on a real Slurm of one node, which listens on loopback only.
# One part is requeued and another is cancelled, and the image must still equal a single render.
#
#     apt-get install slurm-wlm munge iproute2 && pip install numpy OpenEXR
#     cargo build --release && tests/slurm/run.sh [FRAZIL]
#
# It needs root, but touches no installed configuration or running daemon: everything lives in a
# temporary folder, and in network and process namespaces that end with the script.
set -euo pipefail

if [ $$ != 1 ]; then
    exec unshare --net --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

frazil=$(realpath "${1:-target/release/frazil}")
python=${PYTHON:-python3}
root=$(mktemp -d)
job="$root/it's a \"job\" 100%j"
export SLURM_CONF=$root/slurm.conf

finish() {
    local status=$?
    [ $status = 0 ] || tail -n 20 "$root"/*.log "$job"/logs/* >&2 || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$root"
    exit $status
}
daemons=()
trap finish EXIT
trap 'exit 130' INT TERM

await() {
    local deadline=$((SECONDS + 600))
    until "$@"; do
        [ $SECONDS -lt $deadline ] || { echo "timed out waiting for: $*" >&2; exit 1; }
        sleep 0.2
    done
}
node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
has_saved() { [ -e "$job/parts/$1.exr" ] || { queue_is_empty && exit 1; }; }
is_pending() { [ "$(squeue --noheader --jobs="$1" --format=%t)" = PD ]; }

start_slurm() {
    hostname localhost
    ip link set lo up
    # Slurm's address look-ups fail on a host whose only address is 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$root"
    mungekey --create --keyfile="$root/munge.key"
    munged --foreground --force --socket="$root/munge.socket" --key-file="$root/munge.key" \
        --pid-file="$root/munge.pid" --seed-file="$root/munge.seed" 2>"$root/munge.log" &
    daemons+=($!)
    await test -S "$root/munge.socket"

    cat >"$SLURM_CONF" <<EOF
ClusterName=frazil
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$root/munge.socket,cred_expire=5
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/slurmctld.pid
SlurmdPidFile=$root/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES State=UP
EOF
    mkdir "$root/state" "$root/spool"
    slurmctld -D 2>"$root/slurmctld.log" &
    daemons+=($!)
    slurmd -D 2>"$root/slurmd.log" &
    daemons+=($!)
    await node_is_idle
}

start_slurm
cd "$root"
"$frazil" new ice-in-glass >"a 'drink'.toml"
scene=("a 'drink'.toml" --size 64x48 --photons 20000)

# Enough samples to keep each of four parts going well past its first save.
spp=$("$frazil" render "a 'drink'.toml" --size 64x48 --photons off --threads 1 --time 8s --spp 16777216 -o probe.exr --json |
    "$python" -c 'import json, sys; r = json.load(sys.stdin); print(int(40 * r["spp"] / r["render_seconds"]))')
"$frazil" farm "${scene[@]}" --spp "$spp" --parts 4 --split samples -o "$job"

array=$("$job/submit.sh" | awk '/^parts/ { print $3 }')
await has_saved 0
scontrol requeue "${array}_0"
await is_pending "${array}_0"
scontrol update JobId="${array}_0" StartTime=now
await has_saved 3
scancel "${array}_3"
await queue_is_empty
grep "resuming" "$job/logs/part-0.log"
test ! -e "$job/image.exr"

"$job/submit.sh"
await queue_is_empty
grep "resuming" "$job/logs/part-3.log"

"$frazil" render "${scene[@]}" --spp "$spp" -o whole.exr
"$python" - "$job/image.exr" whole.exr <<'EOF'
import sys, numpy, OpenEXR
farmed, whole = (numpy.frombuffer(b"".join(OpenEXR.InputFile(path).channels("RGB")), "f4") for path in sys.argv[1:])
assert whole.std() > 0
numpy.testing.assert_allclose(farmed, whole, rtol=1e-5)
print("the job's image equals a single render; largest difference", abs(farmed - whole).max())
EOF
