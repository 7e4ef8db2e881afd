#!/bin/bash
# Installs Handspell as a service. A release is built and tried beside the one in use, and only then replaces it.
set -euo pipefail
shopt -s inherit_errexit nullglob

SOURCE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PREFIX=/opt/handspell
STATE=/var/lib/handspell
COMMAND=/usr/local/bin/handspell
SYSTEMD=/etc/systemd/system
UNITS=(handspell.service handspell-recover.service)
HELPER_UNITS=(handspell-helper.socket handspell-helper.service handspell-update.service)
SIGNERS=/etc/handspell-signers
MODULES=/etc/modules-load.d/handspell.conf
BOOT_CONFIG=/boot/firmware/config.txt
BLOCK_START='# BEGIN Handspell: install.sh replaces this block'
BLOCK_END='# END Handspell'
RELEASE_FILES=(pyproject.toml README.md LICENSE NOTICE device requirements/pi.txt requirements/pi-speech.txt systemd
    firmware_config install.sh)
APPLIANCE_PACKAGES=(avahi-daemon dnsmasq-base git iw kbd libnss-myhostname network-manager nftables openssh-client
    wpasupplicant)
SETTLE_SECONDS=5
NEEDED_MB=1000
SPEECH_MEMORY_MB=1500
MEMORY_INFO=/proc/meminfo

appliance=false
image=false
dry_run=false
uninstalling=false
sound=
previous=
release=
switched=false
reboot_needed=false

usage() {
    cat <<'END'
Usage: sudo ./install.sh [--appliance] [--image] [--sound usb|jack|max98357a] [--dry-run] [--uninstall]

Installs or upgrades Handspell on 64-bit Raspberry Pi OS, and starts it at every boot.

  --appliance    for use with no terminal: a hotspot, pairing at the box, and Wi-Fi and updates on the page
  --image        the same, in a root that is not running: nothing is started, and no key is made
  --sound KIND   the speaker to set up in config.txt (default: as last time, else usb)
  --dry-run      print the steps and change nothing; needs no sudo
  --uninstall    remove Handspell, but keep settings, words and profiles
END
}

say() { printf '%s\n' "$*" >&2; }

fail() {
    say "install.sh: $1"
    exit "${2:-1}"
}

# Every change to the system goes through here.
run() {
    if $dry_run; then echo "would run: ${*@Q}" | sed -E "s/'([[:alnum:]_./:=,-]+)'/\1/g"; else "$@"; fi
}

is_pi() { [[ -f $BOOT_CONFIG ]]; }

has_memory_for_speech() { (($(awk '/^MemTotal:/ { print int($2 / 1024) }' "$MEMORY_INFO") >= SPEECH_MEMORY_MB)); }

requirements() { if has_memory_for_speech; then echo pi-speech.txt; else echo pi.txt; fi; }

parse_options() {
    while (($#)); do
        case $1 in
            --appliance) appliance=true ;;
            --image) appliance=true image=true ;;
            --dry-run) dry_run=true ;;
            --uninstall) uninstalling=true ;;
            --sound=*) set -- "$1" --sound "${1#*=}" "${@:2}" ;;
            --sound)
                shift
                sound=${1:-}
                sound=${sound,,}
                [[ -f $SOURCE/firmware_config/sound-$sound.txt ]] || fail "--sound takes usb, jack or max98357a." 2
                ;;
            -h | --help) usage && exit ;;
            *) fail "there is no option $1. See ./install.sh --help." 2 ;;
        esac
        shift
    done
}

refuse_overlay() {
    if grep -qw overlayroot=tmpfs "$1"; then
        fail "the overlay file system would undo this at the next boot. Turn it off in raspi-config and reboot."
    fi
}

check_may_change_system() {
    ((EUID == 0)) || fail "this needs root. Run it with sudo, or add --dry-run to see what it would do."
    refuse_overlay /proc/cmdline
    if is_pi && [[ ! -w $BOOT_CONFIG ]]; then
        fail "$BOOT_CONFIG is read-only. Run \`sudo mount -o remount,rw /boot/firmware\` first."
    fi
    lock
}

lock() {
    local held
    exec {held}>/run/handspell-install.lock
    flock --nonblock "$held" || fail "another install.sh is running."
}

check_system() {
    grep -qx 'VERSION_CODENAME=trixie' "$1" ||
        fail "this needs Raspberry Pi OS Trixie, and nothing was changed. docs/setup.md tells how to move to it."
    # uname says aarch64 on 32-bit Raspberry Pi OS too, as that boots a 64-bit kernel.
    [[ $(dpkg --print-architecture) == *64 ]] ||
        fail "this system is 32-bit. Write the 64-bit Raspberry Pi OS to the card."
}

# Prints config.txt with Handspell's block replaced by $2, or removed if $2 is empty. Other lines stay as they are.
replace_block() {
    block=$2 awk -v start="$BLOCK_START" -v end="$BLOCK_END" '
        function put_block() { if (!put++ && ENVIRON["block"] != "") print ENVIRON["block"] }
        index($0, start) { if (inside++) exit; put_block(); next }
        inside && index($0, end) { inside = 0; needs_all = ENVIRON["block"] == ""; next }
        inside { next }
        # Lines added below the block count on its [all].
        needs_all && /[^[:space:]]/ { if (!/^\[all\]/) print "[all]"; needs_all = 0 }
        { print }
        END { if (inside) exit 1; put_block() }
    ' "$1" || fail "Handspell's block in $1 has lost its last line, \"$BLOCK_END\". Put that back, or delete the block."
}

# Prints config.txt as it should be. The block remembers the kind of speaker, for later runs and for the service.
wanted_boot_config() {
    local kind block
    kind=${sound:-$(sed -n 's/^# install.sh --sound \([a-z0-9]*\).*/\1/p' "$1" | head -n 1)}
    kind=${kind:-usb}
    block=$(
        printf '%s\n' "$BLOCK_START" "# install.sh --sound $kind" '[all]'
        printf '%s\n' '# Ends the overlay above, which would take the parameters below for its own.' 'dtoverlay='
        cat "$SOURCE/firmware_config/display.txt" "$SOURCE/firmware_config/sound-$kind.txt"
        echo "$BLOCK_END"
    )
    replace_block "$1" "$block"
}

save_boot_config() {
    [[ $1 != "$(<"$BOOT_CONFIG")" ]] || return 0
    run cp --backup=numbered "$BOOT_CONFIG" "$BOOT_CONFIG.$(date +%Y%m%d-%H%M%S).bak"
    # Half a config.txt may not boot, so the new one is whole on the card before it takes the name.
    run dd of="$BOOT_CONFIG.new" conv=fsync status=none < <(printf '%s\n' "$1")
    run mv "$BOOT_CONFIG.new" "$BOOT_CONFIG"
    run sync --file-system "$BOOT_CONFIG"
    if $dry_run; then diff -u "$BOOT_CONFIG" --label wanted - <<<"$1" || true; fi
    reboot_needed=true
}

install_packages() {
    local package missing=() wanted=(alsa-utils espeak-ng python3-numpy python3-venv)
    # picamera2 must match the system's libcamera, and lgpio has no working wheel for Python 3.13.
    if is_pi; then wanted+=(python3-lgpio python3-picamera2); fi
    if $appliance; then wanted+=("${APPLIANCE_PACKAGES[@]}"); fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    # A power cut may have stopped the last attempt.
    run env DEBIAN_FRONTEND=noninteractive dpkg --configure --pending || true
    run apt-get -qq update
    run env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends \
        "${missing[@]}"
}

set_up_user() {
    local group
    getent group handspell >/dev/null || run groupadd --system handspell
    getent passwd handspell >/dev/null ||
        run useradd --system --gid handspell --home-dir "$STATE" --shell /usr/sbin/nologin handspell
    for group in audio video gpio i2c; do
        if getent group "$group" >/dev/null; then run usermod --append --groups "$group" handspell; fi
    done
    if [[ ${SUDO_USER:-root} != root ]]; then run usermod --append --groups handspell "$SUDO_USER"; fi
}

# Root never opens a file in the service's folder, where a link could lead anywhere.
as_service() { run runuser -u handspell -- "$@"; }

set_up_state() {
    run install -d -o handspell -g handspell -m 2770 "$STATE"
    [[ -e $STATE/settings.toml ]] || as_service install -m 660 "$1/firmware_config/settings.toml" "$STATE/settings.toml"
}

# There is no terminal to do these from later.
set_up_appliance() {
    if grep -q '^[^#]' "$SOURCE/firmware_config/release-signers"; then
        run put_file "$SOURCE/firmware_config/release-signers" "$SIGNERS"
    fi
    if has_memory_for_speech && ! as_service "$1/bin/handspell" download; then
        if $image; then fail "an image needs the speech models."; fi
        say "Going on without the speech models. The next update tries again."
    fi
}

# Changes whenever the same steps would build a different release.
fingerprint() {
    {
        (cd "$SOURCE" && find "${RELEASE_FILES[@]}" -name __pycache__ -prune -o -type f -exec sha256sum {} +) |
            LC_ALL=C sort
        requirements
        echo "$appliance"
        dpkg-query -W python3 python3-numpy 2>/dev/null || true
    } | sha256sum
}

# Runs the demo as the service's user, away from its state.
try_release() {
    local output modules='ai_edge_litert.interpreter, av, cv2, gpiozero, luma.oled.device'
    modules+=', handspell.system.helper, handspell.web.server'
    if has_memory_for_speech; then modules+=', onnxruntime, pymicro_vad, webrtcvad'; fi
    if is_pi; then modules+=', lgpio, picamera2'; fi
    # An image may be built under qemu, on whose default processor the demo reads no word.
    local environment=(PATH=/usr/bin:/bin ORT_DISABLE_TELEMETRY=1 ${QEMU_CPU:+"QEMU_CPU=$QEMU_CPU"})
    # shellcheck disable=SC2016  # The inner shell expands these.
    output=$(runuser -u handspell -- env -i "${environment[@]}" sh -ec '
        HANDSPELL_HOME=$(mktemp -d) && export HANDSPELL_HOME && cd "$HANDSPELL_HOME"
        trap "rm -r $HANDSPELL_HOME" EXIT
        "$1/bin/python" -c "import $2"
        "$1/bin/handspell" demo --wav demo.wav' sh "$1" "$modules" 2>&1) && return
    say "$output"
    return 1
}

build_release() {
    local work=$1/build
    (($(df --output=avail -m /opt | tail -n 1) >= NEEDED_MB)) || fail "this needs $NEEDED_MB MB free on the card."
    # uv and its downloads stay inside the release until it is built. /tmp will not do, as it is in RAM.
    mkdir -p "$work"
    (
        export PATH=/usr/bin:/bin XDG_CACHE_HOME=$work TMPDIR=$work
        # A release file brings its own, for a box with no internet.
        if [[ -d $SOURCE/wheels ]]; then
            ln -s "$SOURCE/wheels" "$work/wheels" # These settings take no path with a space in it.
            export PIP_NO_INDEX=1 PIP_FIND_LINKS=$work/wheels UV_OFFLINE=1 UV_FIND_LINKS=$work/wheels
        fi
        "$SOURCE/scripts/uv" venv --quiet --python /usr/bin/python3 --allow-existing --system-site-packages "$1"
        # The file lists all but numpy, which stays apt's. The service could not save its own bytecode.
        "$SOURCE/scripts/uv" pip install --quiet --python "$1" --compile-bytecode --no-deps \
            --requirements "$SOURCE/requirements/$(requirements)" "$SOURCE"
    )
    rm -r "$work"
    add_system_files "$1"
    fingerprint >"$1/fingerprint"
}

# A release holds all that is needed to return to it.
add_system_files() {
    install -m 644 "${UNITS[@]/#/"$SOURCE/systemd/"}" "$1"
    if $appliance; then install -m 644 "${HELPER_UNITS[@]/#/"$SOURCE/systemd/"}" "$1"; fi
    install -m 755 "$SOURCE/install.sh" "$SOURCE/systemd/maintain" "$1"
    install -D -m 644 -t "$1/firmware_config" "$SOURCE"/firmware_config/*.{toml,txt}
}

has_helper() { [[ -e $1/handspell-helper.socket ]]; }

choose_release() {
    if grep -qsxF "$(fingerprint)" "$previous/fingerprint" && run try_release "$previous"; then
        say "This version is already installed."
        release=$previous
        return
    fi
    say "Building Handspell. This takes several minutes."
    release=$(mktemp --dry-run "$PREFIX/releases/$(date +%Y%m%d)-XXXXXX")
    run build_release "$release"
    run try_release "$release"
}

# Whole or not at all, whenever the power goes.
put_file() {
    ! cmp -s "$1" "$2" || return 0
    install -m 644 "$1" "$2.new"
    sync "$2.new"
    mv "$2.new" "$2"
}

remove_unit() {
    [[ -e $SYSTEMD/$1 ]] || return 0
    if ! $image; then run systemctl --quiet disable --now "$1"; fi
    run rm "$SYSTEMD/$1"
}

install_units() {
    local unit wanted=()
    for unit in "${UNITS[@]}" "${HELPER_UNITS[@]}"; do
        if [[ -e $1/$unit ]]; then put_file "$1/$unit" "$SYSTEMD/$unit"; else remove_unit "$unit"; fi
        if grep -qs '^WantedBy=' "$1/$unit"; then wanted+=("$unit"); fi
    done
    systemctl --quiet --no-reload enable "${wanted[@]}"
    $image || systemctl daemon-reload
}

point_at() {
    run sync --file-system "$1"
    run ln -sfn "$1" "$PREFIX/next"
    run mv -T "$PREFIX/next" "$PREFIX/current"
    run ln -sfn "$PREFIX/current/bin/handspell" "$COMMAND"
    run install_units "$1"
    run sync --file-system "$SYSTEMD"
}

switch_to() {
    point_at "$1"
    if $image; then return; fi
    if has_helper "$1"; then
        run systemctl restart handspell-helper.service
        run "$1/bin/python" -I -m handspell.system check
    fi
    # This returns once the service has said that it is ready.
    run systemctl restart handspell.service
}

stays_up() {
    local before
    before=$(systemctl show --value --property=MainPID handspell.service)
    sleep "$SETTLE_SECONDS"
    [[ $before != 0 && $before == "$(systemctl show --value --property=MainPID handspell.service)" ]]
}

# While the link `previous` is there, the new release is on trial, and a boot returns to the old one.
switch_on_trial() {
    run ln -sfn "$previous" "$PREFIX/previous"
    switch_to "$release"
    $image || run stays_up
    end_trial
}

end_trial() {
    run rm -f "$PREFIX/previous"
    run sync --file-system "$SYSTEMD"
}

recover() {
    [[ -d $PREFIX/previous ]] || return 0
    say "The last update was cut short, so the version before it is put back."
    point_at "$(readlink "$PREFIX/previous")"
    end_trial
    if has_helper "$PREFIX/current"; then run systemctl --no-block try-restart handspell-helper.service; fi
    run systemctl --no-block try-restart handspell.service
}

remove_program() {
    local unit
    for unit in "${UNITS[@]}" "${HELPER_UNITS[@]}"; do remove_unit "$unit"; done
    run rm -rf "$COMMAND" "$MODULES" "$SIGNERS" "$PREFIX" /run/handspell
    $image || run systemctl daemon-reload
}

roll_back() {
    set +e
    trap '' HUP INT PIPE TERM
    if $switched; then
        journalctl --unit handspell.service --lines 15 --no-pager --output cat >&2
        if [[ $previous ]]; then switch_to "$previous"; else remove_program; fi
        end_trial
    fi
    if [[ $release != "$previous" ]]; then rm -rf "$release"; fi
    say "install.sh: failed. ${previous:+The earlier version is still installed. }See docs/troubleshooting.md."
}

remove_old_releases() {
    local old
    for old in "$PREFIX"/releases/*; do
        [[ $old == "$1" ]] || run rm -rf "$old"
    done
}

# The captions page stays closed to the network unless someone at a terminal says yes.
offer_pairing() {
    local answer=
    [[ ! -e $STATE/pairing.json ]] || return 0
    if ! $dry_run && [[ -t 0 ]]; then
        say "Captions on phones need a page that is open to your network, for those who have its link."
        read -rt 300 -p "Open it now? [y/N] " answer || answer=
    fi
    if [[ ${answer,,} == y* ]] && run runuser -u handspell -- "$COMMAND" pair; then return; fi
    say "For captions on a phone or a projector, run \`handspell pair\`."
}

install_handspell() {
    local boot_config
    if is_pi; then
        boot_config=$(wanted_boot_config "$BOOT_CONFIG")
    else
        say "There is no $BOOT_CONFIG, so the Pi's camera, pins and boot settings are left out."
    fi
    recover
    if [[ -d $PREFIX/current ]]; then previous=$(readlink "$PREFIX/current"); fi
    if has_helper "$PREFIX/current"; then appliance=true; fi

    $dry_run || trap roll_back EXIT
    remove_old_releases "$previous"
    install_packages
    set_up_user
    choose_release
    set_up_state "$release"
    if $appliance; then set_up_appliance "$release"; fi
    switched=true
    if [[ $previous && $previous != "$release" ]]; then switch_on_trial; else switch_to "$release"; fi
    if is_pi; then
        run install -D -m 644 "$SOURCE/firmware_config/modules.conf" "$MODULES"
        save_boot_config "$boot_config"
    fi
    trap - EXIT
    remove_old_releases "$release"

    if $image; then return; fi
    $dry_run || say "Handspell is installed. Log in again to use its commands without sudo."
    if $reboot_needed; then say "The display and a new speaker work only after \`sudo reboot\`."; fi
    if $appliance; then
        say "To pair a phone, follow the box's display, or run \`handspell pair\`."
        return
    fi
    if has_memory_for_speech; then say "For captions of speech and a natural voice, run \`handspell download\`."; fi
    offer_pairing
    # A part that is not wired yet is no reason to fail the install.
    run runuser -u "${SUDO_USER:-root}" -- "$COMMAND" doctor || say "Fix what is listed, then run \`handspell doctor\`."
}

uninstall_handspell() {
    local boot_config
    if is_pi; then boot_config=$(replace_block "$BOOT_CONFIG" ''); fi
    remove_program
    if is_pi; then save_boot_config "$boot_config"; fi
    $dry_run || say "Handspell is removed. To delete its settings, words and profiles too: sudo rm -r $STATE"
}

main() {
    parse_options "$@"
    $uninstalling || check_system /etc/os-release
    $dry_run || check_may_change_system
    umask 022
    cd /
    if $uninstalling; then uninstall_handspell; else install_handspell; fi
}

# The tests source this file for its functions.
if [[ ${BASH_SOURCE[0]} == "$0" ]]; then main "$@"; fi
