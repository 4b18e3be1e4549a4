name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      tag: ${{ steps.version.outputs.tag }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: version
        name: Read the version
        run: |
          tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if [[ $GITHUB_REF_TYPE == tag && $GITHUB_REF_NAME != "$tag" ]]; then
            echo "The version in Cargo.toml needs the tag $tag." >&2
            exit 1
          fi
          echo "tag=$tag" >>"$GITHUB_OUTPUT"

  bundle:
    name: ${{ matrix.system }}
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs a glibc as new as the one that it was built on.
          - { system: Linux, runner: ubuntu-24.04, container: "debian:12", bundles: "{deb/*.deb,rpm/*.rpm}" }
          - { system: macOS, runner: macos-15, bundles: dmg/*.dmg }
          - { system: Windows, runner: windows-2025, bundles: nsis/*.exe }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 180
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: scripts/package
      - name: Gather the bundles
        run: mkdir bundles && cp target/release/bundle/${{ matrix.bundles }} bundles
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: bundles
          if-no-files-found: error
          retention-days: 7

  # On machines that did not build it, so that nothing of the build can stand in for a missing part.
  install:
    name: Install the ${{ matrix.kind }}
    needs: bundle
    strategy:
      fail-fast: false
      matrix:
        include:
          - { kind: deb, system: Linux, runner: ubuntu-24.04, container: "debian:12" }
          - { kind: rpm, system: Linux, runner: ubuntu-24.04, container: "fedora:latest" }
          - { kind: dmg, system: macOS, runner: macos-15 }
          - { kind: exe, system: Windows, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: ${{ matrix.system }}
          path: bundles
      - name: Install it, and run the main job
        env:
          KIND: ${{ matrix.kind }}
        run: |
          case $KIND in
            deb)
              apt-get update
              DEBIAN_FRONTEND=noninteractive apt-get install -y python3 ./bundles/*.deb
              python3 tests/portable/main_job.py /usr/bin/pegboard
              ;;
            rpm)
              dnf install -y python3 ./bundles/*.rpm
              python3 tests/portable/main_job.py /usr/bin/pegboard
              ;;
            dmg)
              hdiutil attach bundles/*.dmg -mountpoint "$RUNNER_TEMP/image"
              cp -R "$RUNNER_TEMP/image/Pegboard.app" /Applications
              python3 tests/portable/main_job.py /Applications/Pegboard.app/Contents/MacOS/pegboard
              ;;
            exe)
              installer=$(echo bundles/*.exe)
              MSYS_NO_PATHCONV=1 "$installer" /S
              python tests/portable/main_job.py "$LOCALAPPDATA/Pegboard/pegboard.exe"
              ;;
          esac

  draft:
    needs: [version, install]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    # The only job that can write, and it runs no code of the project or its dependencies.
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: bundles
          merge-multiple: true
      - name: Draft the release
        working-directory: bundles
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ needs.version.outputs.tag }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$TAG" ./* --draft --target "$GITHUB_SHA" --title "Pegboard $TAG" --generate-notes
