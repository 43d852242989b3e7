# A tag such as v0.2.0 builds every platform and drafts a release in the form that Terraform registries read.
# It needs the secret GPG_PRIVATE_KEY: an RSA key with no passphrase, whose public half the registry knows.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { platform: linux_amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, static: true }
          - { platform: linux_arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, static: true }
          - { platform: darwin_amd64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin_arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: windows_amd64, runner: windows-2025, target: x86_64-pc-windows-msvc, static: true, suffix: .exe }
    env:
      PROGRAM: target/${{ matrix.target }}/release/terraform-provider-helm${{ matrix.suffix }}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: arduino/setup-protoc@v3
        with:
          repo-token: ${{ github.token }}
      - run: rustup toolchain install stable --profile minimal
      - run: cargo +stable build --locked --release --target ${{ matrix.target }} --bin terraform-provider-helm
        env:
          PROTOC: protoc
          RUSTFLAGS: ${{ matrix.static && '-C target-feature=+crt-static' || '' }}
      - name: Check that the binary runs and has the tag's version
        run: $PROGRAM --version | grep --fixed-strings --word-regexp "${GITHUB_REF_NAME#v}"
      - if: runner.os == 'Linux'
        run: sudo scripts/check-static "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.PROGRAM }}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: binaries
      - name: Package and sign
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          key=$(gpg --list-secret-keys --with-colons | awk -F: '$1 == "fpr" { print $10; exit }')
          entries=()
          for binary in binaries/*/*; do
            entries+=("$(basename "$(dirname "$binary")")=$binary")
          done
          scripts/package --sign "$key" "${entries[@]}"
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
