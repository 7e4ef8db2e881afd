#!/bin/bash
# The steps of scripts/check-install, which runs this as root inside its throwaway container.
set -Eeuo pipefail
[[ $(systemd-detect-virt --container) == systemd-nspawn && $0 == /source/* ]] || {
    echo "Run scripts/check-install instead." >&2
    exit 2
}
trap '{ echo "FAILED at line $LINENO: $BASH_COMMAND"; journalctl -u handspell -n 30 --no-pager; } >&2' ERR

# shellcheck source=tests/install/container.sh
source /source/tests/install/container.sh

CHECKOUT='/home/pi/hand spell'
CONFIG=/boot/firmware/config.txt
STATE=/var/lib/handspell

step() { echo "== $* (${SECONDS}s)"; }
as_pi() { runuser -u pi -- "$@"; }
installer() (umask 077 && cd "$CHECKOUT" && as_pi sudo ./install.sh "$@")
release() { readlink /opt/handspell/current; }
state() { (cd $STATE && sha256sum settings.toml words.txt profiles/ana); }
system_files() { find /boot /etc /opt /usr/local /var/lib -printf '%p %s %T@\n' | sort | sha256sum; }
refuses() { ! "$@"; }
leftovers() { find /etc /opt /run/handspell /usr/local -name '*handspell*' 2>/dev/null || true; }
break_unit() { sed -i 's/handspell run$/& --no-such-option/' "$CHECKOUT/systemd/handspell.service"; }

eventually() {
    for _ in {1..120}; do
        if "$@"; then return 0; fi
        sleep 1
    done
    return 1
}

fresh_checkout() {
    rm -rf "$CHECKOUT"
    cp -a /source "$CHECKOUT"
    chown -R pi: "$CHECKOUT"
    chmod -R go= "$CHECKOUT"
}

offer_package() {
    local tree=/srv/$1
    build_stand_in "$1" /srv
    cat "$tree/DEBIAN/control" >>/srv/Packages
    printf 'Filename: %s\nSize: %s\nSHA256: %.64s\n\n' \
        "$1.deb" "$(stat -c %s "$tree.deb")" "$(sha256sum <"$tree.deb")" >>/srv/Packages
}

pose_as_pi() {
    mkdir /boot/firmware
    printf '%s\n' camera_auto_detect=1 dtoverlay=vc4-kms-v3d '[cm5]' dtoverlay=dwc2 | tee /root/config.txt >$CONFIG
    groupadd --system gpio
    groupadd --system i2c
    useradd --create-home --groups audio,video,gpio,i2c pi
    echo 'pi ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/pi
    echo "127.0.1.1 $HOSTNAME" >>/etc/hosts
    offer_package picamera2
    offer_package lgpio
    echo 'deb [trusted=yes] copy:/srv ./' >/etc/apt/sources.list.d/stand-ins.list
    # A sound card that notes the length of each sound.
    echo 'pcm.!default { type file; slave.pcm { type null }; file "|wc -c >>/run/handspell/heard" }' >/etc/asound.conf
    fresh_checkout
}

check_running() {
    local pid
    eventually systemctl --quiet is-active handspell
    pid=$(systemctl show --value -p MainPID handspell)
    grep -qF "$(release)/" "/proc/$pid/cmdline"
    [[ $(stat -c %U "/proc/$pid") == handspell && $(echo /opt/handspell/releases/*) == "$(release)" ]]
}

check_failed_upgrade() {
    local before
    before=$(release && state && cat $CONFIG /etc/systemd/system/handspell.service)
    refuses "$@" --sound jack
    [[ $(release && state && cat $CONFIG /etc/systemd/system/handspell.service) == "$before" ]]
    check_running
    fresh_checkout
}

first_boot() {
    local before saved
    pose_as_pi

    step "a dry run changes nothing, even as root"
    before=$(system_files)
    installer --dry-run >/dev/null
    [[ $(system_files) == "$before" ]]

    step "an older system is refused, and nothing is changed"
    sed -i s/trixie/bookworm/ /usr/lib/os-release
    before=$(system_files)
    refuses installer
    [[ $(system_files) == "$before" ]]
    sed -i s/bookworm/trixie/ /usr/lib/os-release

    step "a first install whose service does not start takes itself away"
    break_unit
    refuses installer
    [[ -z $(leftovers) ]]
    cmp /root/config.txt $CONFIG
    fresh_checkout

    step "install"
    installer --sound max98357a
    check_running
    cmp /root/config.txt $CONFIG.*.bak
    grep -q '^dtoverlay=max98357a' $CONFIG
    [[ $(id -Gn handspell | xargs -n 1 | sort | xargs) == 'audio gpio handspell i2c video' ]]
    [[ -z $(find "$CHECKOUT" ! -user pi) ]]
    du -sh /opt/handspell

    step "the owner can use the commands and the state"
    [[ $(as_pi handspell demo) == 'hi world' ]]
    as_pi sh -ec "cd $STATE; echo '# mine' >>settings.toml; echo ana >words.txt; mkdir profiles; echo 1 >profiles/ana"
    saved=$(state)

    step "a rerun needs no downloads, and keeps the release and the speaker"
    before=$(release && cat /boot/firmware/*)
    echo 'no-index = true' >>/etc/pip.conf
    installer
    [[ $(release && cat /boot/firmware/*) == "$before" && $(state) == "$saved" ]]
    check_running

    step "an upgrade that cannot download leaves the old install"
    echo '# newer' >>"$CHECKOUT/requirements/pi.txt"
    check_failed_upgrade installer
    sed -i /no-index/d /etc/pip.conf

    step "an upgrade whose connection drops leaves the old install"
    echo '# newer' >>"$CHECKOUT/requirements/pi.txt"
    check_failed_upgrade timeout --signal HUP 3 "$CHECKOUT/install.sh"

    step "an upgrade with a damaged model leaves the old install"
    truncate -s 100 "$CHECKOUT"/device/handspell/models/*.tflite
    check_failed_upgrade installer

    step "an upgrade whose service does not start is rolled back"
    break_unit
    check_failed_upgrade installer

    step "an upgrade keeps settings, words and profiles"
    sed -i 's/^version = .*/version = "99.0"/' "$CHECKOUT/pyproject.toml"
    installer
    [[ $(as_pi handspell --version) == *99.0 && $(state) == "$saved" ]]
    check_running
}

second_boot() {
    local saved clip
    step "it starts at power-on, and outlives its watchdog with no camera"
    check_running
    sleep 15
    [[ $(journalctl -b -u handspell) != *'Watchdog timeout'* ]]

    step "inside the unit's sandbox it reads a clip and speaks, and logs no word"
    clip=$(find /opt/handspell/current/ -path '*/handspell/assets/*' -name demo.mp4)
    printf 'spelling.always = true\ncamera.source = "%s"\n' "$clip" >$STATE/settings.toml
    rm /run/handspell/heard
    printf '%s\n' '[Service]' Restart=no Environment=GPIOZERO_PIN_FACTORY=mock |
        install -D -m 644 /dev/stdin /run/systemd/system/handspell.service.d/once.conf
    systemctl daemon-reload
    systemctl restart handspell
    eventually refuses systemctl --quiet is-active handspell
    [[ $(wc -l </run/handspell/heard) == 3 ]] # ready, hi, world
    systemctl start handspell
    [[ $(journalctl -u handspell --output cat) != *@(world|Traceback)* ]]

    step "uninstall, twice"
    saved=$(state)
    installer --uninstall
    installer --uninstall
    refuses systemctl --quiet is-active handspell
    [[ -z $(leftovers) && $(state) == "$saved" ]]
    cmp /root/config.txt $CONFIG
}

if [[ -e /first_boot.passed ]]; then part=second_boot; else part=first_boot; fi
$part
touch /$part.passed
