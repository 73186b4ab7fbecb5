#include "cmd/engine/trial.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include "kernels/platform/files.hpp"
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
  std::set<const Document*> documents;
  std::set<std::string> shaders;
  for (const Trial& trial : trials) {
    text += trial.id + '\n' + std::to_string(trial.seed) + '\n';
    const Case& source = *trial.source;
    if (documents.insert(source.document.get()).second)
      text += hash_of(source.document->root().dump());
    for (const std::string& file : source.shader_files) {
      if (shaders.insert(file).second) text += hash_of(read_whole_file(file, SIZE_MAX));
    }
  }
  return hash_of(text);
}

}  // namespace vkdrift
