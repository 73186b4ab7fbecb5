#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace vkdrift {

/// As exec takes its arguments and environment. It points into `words`.
inline std::vector<char*> null_ended(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace vkdrift
