#include "cmd/config/user_files.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vkdrift {

std::filesystem::path UserFiles::path_in(const Node& node) const {
  std::string text = node.string();
  if (text.find('\0') != std::string::npos) node.fail("a path cannot hold \\u0000; remove it");
  if (text.find_first_of("\b\f\n\r\t") != std::string::npos)
    node.fail("a backslash in the path made a control character; write /, or double each one");
  // A config from Windows, unless a file really has that name.
  std::error_code ignored;
  if (text.find('\\') != std::string::npos && !exists(folder_ / text, ignored)) {
    std::ranges::replace(text, '\\', '/');
    node.respell(text);
  }
  return folder_ / text;
}

const NpySummary& UserFiles::summary_of(const Node& node, DType asked) {
  const std::filesystem::path path = path_in(node);
  if (const auto known = summaries_.find({path, asked}); known != summaries_.end())
    return known->second;
  NpySummary summary;
  try {
    summary = summarise_npy(path, asked);
  } catch (const NpyError& error) {
    node.fail(fmt::format("{}: {}", path.string(), error.what()));
  }
  if (summary.rounded > 0) {
    notes_.push_back(
        {.path = node.path(),
         .message = fmt::format(
             "{} holds {}, and {} of its {} values change in {}{}", path.string(),
             summary.file_dtype, summary.rounded, summary.type.count(), name_of(asked),
             summary.overflowed > 0 ? fmt::format(", {} to infinity", summary.overflowed) : "")});
  }
  return summaries_[{path, asked}] = summary;
}

}  // namespace vkdrift
