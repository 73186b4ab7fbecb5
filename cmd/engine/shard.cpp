#include "cmd/engine/shard.hpp"

#include <algorithm>
#include "kernels/tensor/hash.hpp"

namespace vkdrift {

std::vector<std::size_t> shard_of(std::span<const Trial> trials, std::size_t index,
                                  std::size_t count) {
  // Dealt out like cards before the cut, since costly cases tend to stand together.
  std::vector<std::pair<std::size_t, std::size_t>> dealt;
  std::size_t group = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (i > 0 && (trials[i - 1].source != trials[i].source ||
                  trials[i - 1].precision != trials[i].precision))
      ++group;
    dealt.emplace_back(group % count, i);
  }
  std::sort(dealt.begin(), dealt.end());
  std::vector<std::size_t> places;
  for (std::size_t i = (index - 1) * trials.size() / count; i < index * trials.size() / count; ++i)
    places.push_back(dealt[i].second);
  std::sort(places.begin(), places.end());
  return places;
}

std::string suite_hash_of(std::span<const Trial> trials) {
  std::string text;
  for (const Trial& trial : trials) text += trial.id + '\n' + std::to_string(trial.seed) + '\n';
  return hash_of(text);
}

}  // namespace vkdrift
