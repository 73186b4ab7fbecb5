#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "kernels/interpreter/value.hpp"

namespace vkdrift::interpreter {

/// Lines of text by their numbers.
using Listing = std::map<std::size_t, std::string>;

struct Place {
  std::string file;
  std::size_t line = 0;         ///< 0 in a module without lines
  std::size_t instruction = 0;  ///< only there: its place among all of the module's, from 1
  bool is_own = false;
  std::shared_ptr<const Listing> listing;  ///< where the module holds its source
};

/// The places in all shaders of a Plan, since marks outlive a pass.
class Sites {
 public:
  /// Once there are no more numbers, it is nowhere.
  Site add(const Place& place) {
    const std::tuple key(place.file, place.line, place.instruction);
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    if (places_.size() == most_sites) return 0;
    places_.push_back(place);
    return numbers_[key] = static_cast<Site>(places_.size() - 1);
  }

  const Place& operator[](Site site) const { return places_[site]; }

 private:
  std::vector<Place> places_{1};
  std::map<std::tuple<std::string, std::size_t, std::size_t>, Site> numbers_;
};

}  // namespace vkdrift::interpreter
