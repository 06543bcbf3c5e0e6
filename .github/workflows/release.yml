name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      # A bundle needs the C library it was built on, so build on the oldest system that is supported.
      image: debian:12
      # The test runs a second Debian system in a folder, which needs mounts.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the system packages
        run: installer/prerequisites.sh linux test
      - uses: astral-sh/setup-uv@v7
      - run: uv run --no-project -m installer build linux
      - run: uv run --no-project -m installer test linux
      - uses: actions/upload-artifact@v6
        with:
          name: linux
          path: dist/*
          if-no-files-found: error

  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: astral-sh/setup-uv@v7
      - name: Install NSIS
        run: |
          choco install nsis --yes --no-progress
          Add-Content $env:GITHUB_PATH "${env:ProgramFiles(x86)}\NSIS"
      - run: uv run --no-project -m installer build windows
      - name: Install silently and run the self-test
        run: |
          $setup = Start-Process (Get-Item dist\*-Setup.exe).FullName -ArgumentList /S -Wait -PassThru
          if ($setup.ExitCode -ne 0) { exit $setup.ExitCode }
          & "$env:LOCALAPPDATA\Programs\Poolwise\poolwise-cli.exe" self-test
      - uses: actions/upload-artifact@v6
        with:
          name: windows
          path: dist/*
          if-no-files-found: error

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: astral-sh/setup-uv@v7
      - run: uv run --no-project -m installer build macos
      - uses: actions/upload-artifact@v6
        with:
          name: macos
          path: dist/*
          if-no-files-found: error

  draft-release:
    if: github.ref_type == 'tag'
    needs: [linux, windows, macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: test -f "Poolwise-${GITHUB_REF_NAME#v}-Setup.exe"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- [Pp]oolwise* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
