# Gates a pull request on four runners. Copy it to .github/workflows/, and set the three variables.
name: vkdrift
on: pull_request

permissions:
  contents: read

env:
  VKDRIFT_SOURCE: .  # where vkdrift's Makefile is, such as a submodule
  CONFIGS: configs/benchmarks/soundness.json
  BASELINE: results/drift-baseline.json

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v4
        with: {submodules: true}
      - run: make -C "$VKDRIFT_SOURCE"
      - uses: actions/upload-artifact@v4
        with: {name: tool, path: "${{ env.VKDRIFT_SOURCE }}/build/vkdrift"}

  measure:
    needs: build
    runs-on: ubuntu-24.04
    # The same driver as the baseline's.
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - &runtime
        run: apt-get update && apt-get install -y mesa-vulkan-drivers libbenchmark1debian libhwy1 libfmt9 libmuparser2v5
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: tool}
      # Each shard measures its own suspects again. The last job gives the verdict.
      - env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x vkdrift
          ./vkdrift run "$CONFIGS" --shard "$SHARD/$SHARDS" --baseline "$BASELINE" \
            --json "shard-$SHARD.json" || test -f "shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        with: {name: "shard-${{ matrix.shard }}", path: shard-*.json}

  gate:
    needs: measure
    # A skipped job would count as passed, so it runs to name the shard that is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - *runtime
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      - run: |
          chmod +x vkdrift
          ./vkdrift merge shard-*.json --json results.json
          ./vkdrift compare "$BASELINE" results.json --html report.html --junit junit.xml \
            --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            results.json
            report.html
            junit.xml
