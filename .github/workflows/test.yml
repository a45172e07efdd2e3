name: Test

on: [push, pull_request]

permissions:
  contents: read

# Each script installs the packages that it needs, through sudo.
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test --all

  sanitizers:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test --all build-asan -DBITSIFT_SANITIZE=address,undefined
      - run: scripts/fuzz

  lint:
    runs-on: ubuntu-24.04
    # Each version of clang-format and clang-tidy has other opinions, and the code follows these.
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: scripts/lint
