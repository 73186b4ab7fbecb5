#include "cmd/cli/values.hpp"

#include "cmd/text/whole_text.hpp"

namespace vkdrift {

std::optional<std::int64_t> whole_number_in(std::string_view text) {
  return whole_text_as<std::int64_t>(text);
}

std::optional<double> number_in(std::string_view text) { return whole_text_as<double>(text); }

std::optional<double> share_in(std::string_view percentage) {
  if (percentage.ends_with('%')) percentage.remove_suffix(1);
  const double percent = number_in(percentage).value_or(-1);
  return percent >= 0 ? std::optional(percent / 100) : std::nullopt;
}

std::optional<Shard> shard_in(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  Shard shard{.index = whole_text_as<std::size_t>(text.substr(0, slash)).value_or(0),
              .count = whole_text_as<std::size_t>(text.substr(slash + 1)).value_or(0)};
  if (shard.index < 1 || shard.index > shard.count || shard.count > most_shards)
    return std::nullopt;
  return shard;
}

}  // namespace vkdrift
