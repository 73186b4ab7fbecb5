# Inspects a pull request's shaders, and gates it against its base commit on four runners. Copy it to
# .github/workflows/, and set the two variables.
name: vkdrift
on: pull_request

permissions:
  contents: read

env:
  VKDRIFT_SOURCE: .  # where vkdrift's Makefile is, such as a submodule
  CONFIGS: configs/benchmarks/gate.json

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v4
        with: {submodules: true}
      - run: make -C "$VKDRIFT_SOURCE" dist
      - uses: actions/upload-artifact@v4
        with: {name: tool, path: "${{ env.VKDRIFT_SOURCE }}/build/vkdrift-*.tar.gz"}

  # Races and overruns by line, at every subgroup size. It needs no driver.
  inspect:
    needs: build
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions: {contents: read, security-events: write}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: tool, path: "${{ runner.temp }}/tool"}
      - run: |
          tar -xzf "$RUNNER_TEMP"/tool/*.tar.gz -C "$RUNNER_TEMP/tool" --strip-components 1
          "$RUNNER_TEMP/tool/bin/vkdrift" inspect "$CONFIGS" --sarif "$RUNNER_TEMP/findings.sarif"
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with: {sarif_file: "${{ runner.temp }}/findings.sarif"}

  gate:
    needs: build
    # A skipped job would count as passed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - run: apt-get update && apt-get install -y mesa-vulkan-drivers
      - uses: actions/checkout@v4
        with: {path: new}
      - uses: actions/checkout@v4
        with: {path: base, ref: "${{ github.event.pull_request.base.sha }}"}
      - uses: actions/download-artifact@v4
        with: {name: tool, path: tool}
      - env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          mkdir reports
          tar -xzf tool/*.tar.gz -C tool --strip-components 1
          name=reports/shard-$SHARD
          tool/bin/vkdrift run "new/$CONFIGS" --against "base/$CONFIGS" --shard "$SHARD/$SHARDS" \
            --json "$name.results.json" --html "$name.html" --junit "$name.junit.xml" \
            --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: {name: "reports-${{ matrix.shard }}", path: reports}
