#!/bin/bash
# Sourced by the checks that need a throwaway Debian root.

# Sets `root` to a copy of $1, and `cgroup` to a control group for it. Both go when the script ends.
make_container() {
    work=$(mktemp -d "$CACHE/throwaway-XXXXXX")
    root=$work/root
    cgroup=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)
    cgroup+=/${work##*/}
    trap 'rm -rf --one-file-system "$work"; find "$cgroup" -depth -type d -delete' EXIT
    mkdir "$cgroup"
    cp -a "$1" "$root"
}

copy_working_tree() {
    mkdir "$1"
    git -C "$REPOSITORY" ls-files -z --cached --others --exclude-standard |
        tar -C "$REPOSITORY" --null --files-from - --ignore-failed-read -c | tar -C "$1" -x
}

# Debian lacks Raspberry Pi's packages, so this makes a stand-in for one: $1 is its module, and $2 a folder.
build_stand_in() {
    install -Dm 644 "$(dirname "${BASH_SOURCE[0]}")/stand_ins/$1.py" -t "$2/$1/usr/lib/python3/dist-packages"
    mkdir "$2/$1/DEBIAN"
    printf '%s\n' "Package: python3-$1" 'Version: 1' 'Architecture: all' 'Depends: python3-numpy, python3-pil' \
        'Maintainer: Handspell' 'Description: stand-in' >"$2/$1/DEBIAN/control"
    dpkg-deb --build "$2/$1" >/dev/null
}
