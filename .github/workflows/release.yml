# For a tag such as v1.2: the release file, the cloud-init file, and an image for each board, as a draft release.
# The secret RELEASE_KEY is a private SSH key. Boxes made from these files take updates that it has signed, and no others.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release-file:
    runs-on: ubuntu-24.04
    environment: release
    steps:
      - uses: actions/checkout@v6
      - name: Check that the tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
      - name: Make and sign it
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
        run: |
          (umask 077 && printf '%s\n' "$RELEASE_KEY" >"$RUNNER_TEMP/key")
          scripts/release "$RUNNER_TEMP/key" handspell.release
          cp firmware_config/user-data .
      - uses: actions/upload-artifact@v6
        with:
          name: release-file
          path: |
            handspell.release
            user-data

  image:
    needs: release-file
    runs-on: ubuntu-24.04-arm
    container:
      image: debian:trixie
      options: --privileged
    strategy:
      matrix:
        board: [rpi4, rpi5]
    env:
      BOARD: ${{ matrix.board }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release-file
      - name: Get rpi-image-gen
        run: |
          apt-get update
          apt-get install --yes ca-certificates git sudo xz-utils
          git clone --depth 1 https://github.com/raspberrypi/rpi-image-gen.git
          rpi-image-gen/install_deps.sh
      - name: Build
        run: |
          mkdir source
          tar -C source -xf handspell.release
          source=$PWD/source/firmware_config/image
          cd rpi-image-gen
          ./rpi-image-gen build -S "$source" -c handspell.yaml -- "IGconf_device_layer=$BOARD"
          xz --threads 0 --stdout work/image-handspell/handspell.img >"../handspell-$BOARD.img.xz"
      - uses: actions/upload-artifact@v6
        with:
          name: image-${{ matrix.board }}
          path: handspell-*.img.xz

  publish:
    needs: image
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag ./*
