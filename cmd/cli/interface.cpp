#include "cmd/cli/interface.hpp"

#include <algorithm>
#include <array>

namespace vkdrift {
namespace {

// A test runs these in order.
constexpr auto all_examples = std::to_array<Example>({
    {"run", "", "what the embedded suite shows"},
    {"run", "mine.json --json baseline.json", "your cases, and keep the results"},
    {"run", "mine.json --baseline baseline.json --html report.html", "hold them to those"},
    {"run", "mine.json --against mine.json", "the gate; in CI, name the base commit's"},
    {"run", "mine.json --precision f16 --filter '*/cpu/*' --no-timing", "only check some rows"},
    {"inspect", "bug.json --sarif lines.sarif", "every workgroup, at every subgroup size"},
    {"capture", "--output taken -- ./program", "then: vkdrift run taken"},
    {"compare", "old.json new.json --markdown comment.md", "for a pull request"},
    {"report", "old.json new.json --html trend.html", "plots over runs"},
    {"merge", "shard1.json shard2.json --json all.json", "after run --shard 1/2 and 2/2"},
    {"probe", "--json phone.json", "on the device"},
    {"probe", "phone.json", "show it later"},
    {"explain", "bug.json --profile phone.json", "as that device would compute it"},
    {"shrink", "bug.json --output small.json", "a config that fails in the same way"},
    {"repro", "small.json --output bundle", "then: make -C bundle run"},
    {"list", "mean", "its attributes, variants and parameters"},
    {"devices", "", "the indices that --device takes"},
    {"init", "add", "writes add.json and add.comp"},
    {"init", "add.comp --define WORKGROUP_SIZE=64 --output guessed",
     "a config from a shader's reflection"},
    {"tune", "add.json --budget 2 --output tuned.json", "keep the winners"},
    {"shader", "mean tree --target msl", "as Metal"},
    {"generate", "schema > vkdrift.schema.json", "for an editor"},
});

}  // namespace

Flags operator+(Flags flags, const Flags& more) {
  append(flags, more);
  return flags;
}

Flags in_group(const std::string& group, Flags flags) {
  for (Flag& flag : flags) flag.group = group;
  return flags;
}

Flags Command::flags_by_name() const {
  Flags named;
  for (const Flag& flag : flags) {
    const std::size_t comma = flag.name.find(',');
    named.emplace_back(flag).name = flag.name.substr(0, comma);
    if (comma != std::string::npos) named.emplace_back(flag).name = flag.name.substr(comma + 1);
  }
  return named;
}

std::vector<Example> examples_of(std::string_view command) {
  if (command.empty()) {
    return {all_examples[0],
            {"init", "add", "a shader and a config to start from"},
            {"init", "mine.comp", "or a config for a shader that you have"},
            {"run", "add.json --watch", "judge and time it at each save"},
            {"run", "--help", "a command's flags and examples"}};
  }
  std::vector<Example> own;
  std::ranges::copy_if(all_examples, std::back_inserter(own),
                       [&](const Example& example) { return example.command == command; });
  return own;
}

}  // namespace vkdrift
