name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The system that .ci/run is written for. The init process reaps the servers that tests kill.
    container:
      image: debian:12
      options: --init --shm-size=1g
    timeout-minutes: 60
    steps:
      - name: Install Java, Maven and Git
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends bzip2 ca-certificates git maven openjdk-17-jdk-headless
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          # The API check builds its baseline from the history.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: /root/.m2/repository
          key: maven-${{ hashFiles('**/pom.xml') }}
          restore-keys: maven-
      - run: bash .ci/run --all
        env:
          LANG: C.UTF-8
