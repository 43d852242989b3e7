# A tag such as v0.1.0 builds every platform and drafts a release in the form that Terraform registries read.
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
          # The oldest C library that we build on is the oldest that the binary runs on.
          - { platform: linux_amd64, runner: ubuntu-22.04, flags: "-l static:-bundle,+whole-archive=gcc_eh" }
          - { platform: linux_arm64, runner: ubuntu-22.04-arm, flags: "-l static:-bundle,+whole-archive=gcc_eh" }
          - { platform: darwin_amd64, runner: macos-15-intel }
          - { platform: darwin_arm64, runner: macos-15 }
          - { platform: windows_amd64, runner: windows-2025, suffix: .exe, rustflags: "-C target-feature=+crt-static" }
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
      - run: cargo +stable rustc --locked --release --bin terraform-provider-helm -- ${{ matrix.flags }}
        env:
          PROTOC: protoc
          RUSTFLAGS: ${{ matrix.rustflags }}
      - name: Check that the binary runs and has the tag's version
        run: target/release/terraform-provider-helm --version | grep --fixed-strings --word-regexp "${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/terraform-provider-helm${{ matrix.suffix }}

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
