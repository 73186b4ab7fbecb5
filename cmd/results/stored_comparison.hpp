#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "cmd/results/comparison.hpp"

namespace vkdrift {

/// A RowChange as a results file holds it: by name, and without the baseline's row.
struct StoredChange : RowChange {
  Row named;  ///< only what an id and a device tell
};

/// The verdicts that a gate left in results files.
class StoredComparison {
 public:
  void add(std::vector<StoredChange> changes, const std::vector<std::string>& caveats);
  /// Of two verdicts on one row, one that fails stays.
  void join(const StoredComparison& other);
  /// Forgets what a later run replaces: its rows' verdicts, and the lost rows too unless it is a
  /// shard.
  void give_way_to(const Results& later);
  void keep_only(const std::function<bool(const std::string& id)>& is_wanted);

  /// Nothing if no verdict is left. It points into both objects.
  [[nodiscard]] std::optional<Comparison> applied_to(const Results& results) const;

  std::string why_void;

 private:
  void add(StoredChange stored);

  std::map<std::pair<std::string, std::string>, StoredChange> changes_;  ///< by id and device
  std::vector<std::string> caveats_;
};

}  // namespace vkdrift
