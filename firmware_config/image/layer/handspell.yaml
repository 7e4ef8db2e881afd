# METABEGIN
# X-Env-Layer-Name: handspell
# X-Env-Layer-Category: app
# X-Env-Layer-Desc: Handspell as an appliance, with its speech models. Its keys
#  and its hotspot's password are made at the first start.
# X-Env-Layer-Version: 1.0.0
# X-Env-Layer-Requires: debian-trixie-arm64-multi,
#  rpi-debian-trixie,
#  rpi-misc-utils,
#  rpi-essential-base,
#  rpi-misc-skel,
#  rpi-boot-firmware,
#  systemd-min,
#  systemd-timesyncd,
#  wireless-regulatory,
#  network-manager
#
# X-Env-VarPrefix: handspell
#
# X-Env-Var-source: ${DIRECTORY}/../../..
# X-Env-Var-source-Desc: The folder that holds install.sh
# X-Env-Var-source-Required: n
# X-Env-Var-source-Valid: string
# X-Env-Var-source-Set: y
# METAEND
---
mmdebstrap:
  # install.sh adds what Handspell itself needs.
  packages:
    - ca-certificates
    - dbus
    - firmware-brcm80211
    - raspberrypi-sys-mods
  customize-hooks:
    - |-
      set -eu
      mkdir "$1/handspell"
      tar -C "$IGconf_handspell_source" --exclude='./.*' --exclude=./work -c . | tar -C "$1/handspell" --no-same-owner -x
      # The udev rules give the pins and the I2C bus to these.
      for group in gpio i2c; do chroot "$1" groupadd --force --system "$group"; done
      chroot "$1" env -u TMPDIR -u SUDO_USER /handspell/install.sh --image
      rm -r "$1/handspell"
