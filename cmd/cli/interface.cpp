#include "cmd/cli/interface.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cmd/cli/generate.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/plan/emulation.hpp"
#include "kernels/shader/translation.hpp"

namespace vkdrift {
namespace {

// A test runs these in order.
constexpr auto all_examples = std::to_array<Example>({
    {"run", "", "the embedded suite"},
    {"run", "mine.json --json baseline.json", "your cases, and keep the results"},
    {"run", "mine.json --baseline baseline.json --html report.html", "the gate, for CI"},
    {"run", "mine.json --precision f16 --filter '*/cpu/*' --no-timing", "only check some rows"},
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
    {"tune", "add.json --budget 2 --output tuned.json", "keep the winners"},
    {"shader", "mean tree --target msl", "as Metal"},
    {"generate", "schema > vkdrift.schema.json", "for an editor"},
});

}  // namespace

std::vector<std::string_view> FlagHelp::choices() const {
  if (name == "op" || name == "ops") return names_of(catalog());
  if (name == "variant" || name == "--variant") return all_variant_names();
  if (name == "--backend") return names_of(all_backends);
  if (name == "--precision") return names_of(all_precisions);
  if (name == "--emulate") return names_of(all_behaviours);
  if (name == "--target") return names_of(all_targets);
  if (name == "what") return names_of(generated_kinds);
  return {};
}

std::vector<Example> examples_of(std::string_view command) {
  if (command.empty()) {
    return {all_examples[0],
            {"init", "add", "a shader and a config to start from"},
            {"run", "add.json", "judge and time them"},
            {"run", "--help", "a command's flags and examples"}};
  }
  std::vector<Example> own;
  std::ranges::copy_if(all_examples, std::back_inserter(own),
                       [&](const Example& example) { return example.command == command; });
  return own;
}

std::string examples_text(std::string_view command) {
  std::string text = "Examples:";
  for (const Example& example : examples_of(command)) {
    text += fmt::format("\n  {:<44} # {}",
                        fmt::format("vkdrift {} {}", example.command, example.arguments),
                        example.purpose);
  }
  return text;
}

}  // namespace vkdrift
