#!/bin/bash
# Usage: boot.sh ROOT CGROUP [NSPAWN-OPTION]... -- [KERNEL-ARGUMENT]...
# The container gets a control group of its own to call its root, so the host need not run systemd. /sys is mounted
# anew, in this mount namespace only, so that it lists the links of the caller's network namespace, and
# read-only, so that nobody waits for udev.
set -euo pipefail
echo $$ >"$2/cgroup.procs"
SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 exec unshare --cgroup --pid --mount-proc --kill-child \
    sh -c 'umount --lazy /sys && mount -t sysfs -o ro none /sys && mount -t tmpfs none /run &&
        mount -t cgroup2 none /sys/fs/cgroup && exec "$@"' sh \
    systemd-nspawn --quiet --directory "$1" --register=no --keep-unit --link-journal=no --console=read-only --boot \
    "${@:3}" systemd.show_status=0 systemd.mask=console-getty.service systemd.wants=multi-user.target
