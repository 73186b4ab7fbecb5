#include "cmd/results/stored_comparison.hpp"

namespace vkdrift {

void StoredComparison::add(StoredChange stored) {
  StoredChange& kept = changes_[{stored.named.id, stored.named.device}];
  if (!kept.fails) kept = std::move(stored);
}

void StoredComparison::add(std::vector<StoredChange> changes,
                           const std::vector<std::string>& caveats) {
  for (StoredChange& stored : changes) add(std::move(stored));
  for (const std::string& caveat : caveats) {
    if (std::ranges::count(caveats_, caveat) == 0) caveats_.push_back(caveat);
  }
}

void StoredComparison::join(const StoredComparison& other) {
  for (const auto& entry : other.changes_) add(entry.second);
  add({}, other.caveats_);
  if (why_void.empty()) why_void = other.why_void;
}

void StoredComparison::give_way_to(const Results& later) {
  for (const Row& row : later.rows) changes_.erase({row.id, row.device});
  if (later.origins.at(0).shard) return;
  std::erase_if(changes_,
                [](const auto& entry) { return entry.second.presence == Presence::missing; });
  caveats_.clear();
  why_void.clear();
}

void StoredComparison::keep_only(const std::function<bool(const std::string&)>& is_wanted) {
  std::erase_if(changes_, [&](const auto& entry) { return !is_wanted(entry.second.named.id); });
}

std::optional<Comparison> StoredComparison::applied_to(const Results& results) const {
  if (changes_.empty()) return std::nullopt;
  Comparison comparison{.caveats = caveats_, .why_void = why_void};
  for (const Row& row : results.rows) {
    const auto found = changes_.find({row.id, row.device});
    const bool is_known = found != changes_.end() && found->second.presence != Presence::missing;
    comparison.rows.push_back(is_known ? RowChange(found->second) : RowChange{.skips_drift = true});
    comparison.rows.back().after = &row;
  }
  for (const auto& [key, stored] : changes_) {
    if (stored.presence != Presence::missing) continue;
    comparison.rows.push_back(stored);
    comparison.rows.back().before = &stored.named;
  }
  return comparison;
}

}  // namespace vkdrift
