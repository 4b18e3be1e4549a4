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
          - { system: Linux, runner: ubuntu-24.04, container: "debian:12", bundle: deb/*.deb }
          - { system: macOS, runner: macos-15, bundle: dmg/*.dmg }
          - { system: Windows, runner: windows-2025, bundle: nsis/*.exe }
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
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: target/release/bundle/${{ matrix.bundle }}
          if-no-files-found: error
          retention-days: 7

  draft:
    needs: [version, bundle]
    # One system's failure does not hold back the others' bundles.
    if: ${{ !cancelled() && needs.version.result == 'success' }}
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
