# Gates a pull request against its base commit, on four runners. Copy it to .github/workflows/, and
# set the two variables.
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
        with: {name: tool}
      - env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          mkdir tool reports
          tar -xzf vkdrift-*.tar.gz -C tool --strip-components 1
          tool/bin/vkdrift run "new/$CONFIGS" --against "base/$CONFIGS" --shard "$SHARD/$SHARDS" \
            --json "reports/$SHARD.json" --html "reports/$SHARD.html" --junit "reports/$SHARD.xml" \
            --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: {name: "reports-${{ matrix.shard }}", path: reports}
