name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  run:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The thread sanitizer switches off the randomising of addresses, which Docker's default
      # profile forbids. An init process reaps the servers that the tests end.
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 90
    env:
      CCACHE_DIR: /var/cache/ccache
      CCACHE_MAXSIZE: 2G
    steps:
      - name: Install what the other steps need
        run: |
          apt-get update -qq
          apt-get install -qq -y --no-install-recommends bzip2 ca-certificates curl git zstd
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Trust the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install micromamba, with which ./dev gets MongoDB
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /var/cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: .ci/run
