#include <fmt/format.h>

#include <iostream>

#include "cmd/commands/commands.hpp"
#include "cmd/report/table.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"

namespace vkdrift {
namespace {

std::vector<const Op*> ops_named(const std::vector<std::string>& names) {
  return transformed(names.empty() ? names_of(catalog()) : Names(names.begin(), names.end()),
                     [](std::string_view name) { return &pick_named("op", name, catalog()); });
}

std::string render_schema(const Op& op, const Palette& palette) {
  Table table({Align::left, Align::left, Align::left});
  const auto add = [&](std::string kind, std::string_view name, std::string_view text) {
    table.add({{std::move(kind), Tone::faint}, {std::string(name)}, {std::string(text)}});
  };
  for (const InputSpec& input : op.inputs) {
    add("input", input.name,
        fmt::format("{}{}", input.summary, input.optional ? "; optional" : ""));
  }
  for (const AttrSpec& attr : op.attrs) {
    add("attribute", attr.name,
        fmt::format("{}{}", attr.summary, attr.required ? "; required" : ""));
  }
  for (const Variant& variant : op.variants) {
    const std::string only =
        variant.only_for ? fmt::format("; {} only", name_of(*variant.only_for)) : "";
    add(variant.is_hazard ? "hazard" : "variant", variant.name,
        std::string(variant.summary) + only);
    for (const Parameter& parameter : variant.parameters) {
      const std::string range = parameter.choices.empty()
                                    ? fmt::format("{} to {}", parameter.low, parameter.high)
                                    : fmt::format("{}", fmt::join(parameter.choices, " | "));
      add("", fmt::format("  {}", parameter.name),
          fmt::format("  {}: {}, default {}{}", parameter.summary, range,
                      format_param(parameter.default_value()),
                      parameter.on_cpu ? "; on cpu too" : ""));
    }
  }
  return table.render(palette);
}

ExitCode list_ops(const std::vector<std::string>& names) {
  const Palette palette = Palette::for_standard_output();
  const std::vector<const Op*> ops = ops_named(names);
  for (std::size_t i = 0; i < ops.size(); ++i) {
    std::cout << palette.paint(ops[i]->name, Tone::strong) << ": " << ops[i]->summary << '\n';
    // A run of ops with one schema shows it once.
    const std::string schema = render_schema(*ops[i], palette);
    if (i + 1 == ops.size() || render_schema(*ops[i + 1], palette) != schema) {
      std::cout << schema << '\n';
    }
  }
  std::cout << "Every built-in variant runs on vulkan and cpu, in f32, f16-storage and f16. "
               "Parameters apply to vulkan, unless they say more. A hazard shows a mistake, and "
               "runs only when named.\n";
  return ExitCode::ok;
}

}  // namespace

Command list_command() {
  const auto names = std::make_shared<Words>();
  const Flags flags{{"ops", text_values(*names, "OP"), "Only these ops", names_of(catalog())}};
  return {"list", "Ops with their inputs, attributes and variants", flags,
          [names] { return list_ops(*names); }};
}

}  // namespace vkdrift
