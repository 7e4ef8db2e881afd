#!/usr/bin/python3
"""Runs a command where arm64 programs run under qemu, without registering that for the whole machine."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

NEW_USERS_AND_MOUNTS = 0x10000000 | 0x20000
(entered, has_entered), (mapped, is_mapped) = os.pipe(), os.pipe()
if child := os.fork():
    os.read(entered, 1)
    for name in "uid_map", "gid_map":
        Path(f"/proc/{child}/{name}").write_text("0 0 65536")
    os.write(is_mapped, b".")
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
assert ctypes.CDLL(None).unshare(NEW_USERS_AND_MOUNTS) == 0
os.write(has_entered, b".")
os.read(mapped, 1)
subprocess.run(["mount", "-t", "binfmt_misc", "none", "/proc/sys/fs/binfmt_misc"], check=True)
Path("/proc/sys/fs/binfmt_misc/register").write_text(Path("/usr/lib/binfmt.d/qemu-aarch64.conf").read_text().strip())
os.execvp(sys.argv[1], sys.argv[1:])
