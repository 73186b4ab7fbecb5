#include "kernels/interpreter/decode/decode.hpp"

#include <ranges>
#include <unordered_map>

namespace vkdrift::interpreter {
namespace {

using Steps = std::vector<Step>;

std::size_t target_count(const Step& step) {
  if (step.role == Step::Role::jump) return 1;
  return step.role == Step::Role::branch ? 2 : 0;
}

struct Block {
  std::uint64_t label = UINT64_MAX;
  Steps steps;
};

/// A block that only the one before it jumps to is part of that one.
std::vector<Block> blocks_of(const Steps& steps) {
  std::unordered_map<std::uint64_t, std::size_t> ways_to;
  for (const Step& step : steps) {
    for (std::size_t i = 0; i < target_count(step); ++i) ++ways_to[step.given[i]];
  }
  std::vector<Block> blocks(1);
  for (const Step& step : steps) {
    Steps& last = blocks.back().steps;
    if (step.role != Step::Role::label) {
      last.push_back(step);
    } else if (!last.empty() && last.back().role == Step::Role::jump &&
               last.back().given[0] == step.given[0] && ways_to[step.given[0]] == 1) {
      last.pop_back();
    } else {
      blocks.push_back({step.given[0]});
    }
  }
  return blocks;
}

class Simplifier {
 public:
  Simplifier(Program& program, const std::vector<bool>& pinned)
      : program_(program), pinned_(pinned), blocks_(blocks_of(program.steps)) {}

  void run() {
    for (Block& block : blocks_) read_through_copies(block.steps);
    // The second round drops what only dropped steps read.
    for (int round = 0; round < 2; ++round) {
      find_lasting_slots();
      for (Block& block : blocks_) drop_unused(block.steps);
    }
    find_lasting_slots();
    for (Block& block : blocks_) write_in_place(block.steps);
    renumber();
  }

 private:
  void read_through_copies(Steps& steps) const {
    struct Copy {
      Slot source;
      std::size_t writes;  ///< of the source, at the time
    };
    std::unordered_map<Slot, Copy> copies;
    std::unordered_map<Slot, std::size_t> writes;
    for (Step& step : steps) {
      for (Slot& operand : step.operands) {
        const auto found = copies.find(operand);
        if (found != copies.end() && writes[found->second.source] == found->second.writes)
          operand = found->second.source;
      }
      if (step.result == 0) continue;
      ++writes[step.result];
      copies.erase(step.result);
      const Slot source = step.operands[0];
      if (step.role == Step::Role::copy && !pinned_[step.result] && !pinned_[source])
        copies[step.result] = {source, writes[source]};
    }
  }

  /// Those whose value some block takes over from another, constants among them.
  void find_lasting_slots() {
    lasting_ = pinned_;
    lasting_[0] = true;
    reads_.assign(lasting_.size(), 0);
    std::vector<const Block*> last_writer(lasting_.size());
    for (const Block& block : blocks_) {
      for (const Step& step : block.steps) {
        for (const Slot operand : step.operands) {
          ++reads_[operand];
          if (last_writer[operand] != &block) lasting_[operand] = true;
        }
        last_writer[step.result] = &block;
      }
    }
  }

  void drop_unused(Steps& steps) const {
    std::unordered_map<Slot, bool> is_live;
    Steps kept;
    for (const Step& step : std::views::reverse(steps)) {
      bool& live = is_live.try_emplace(step.result, lasting_[step.result]).first->second;
      if (step.role <= Step::Role::copy && !live && !pinned_[step.result]) continue;
      live = false;
      for (const Slot operand : step.operands) is_live[operand] = true;
      kept.push_back(step);
    }
    steps.assign(kept.rbegin(), kept.rend());
  }

  /// A result that is only copied is written where the copy would put it.
  void write_in_place(Steps& steps) const {
    std::unordered_map<Slot, std::size_t> written_at;
    std::unordered_map<Slot, std::size_t> used_at;
    Steps kept;
    for (const Step& step : steps) {
      const Slot source = step.operands[0];
      const auto made = written_at.find(source);
      if (step.role == Step::Role::copy && !lasting_[source] && reads_[source] == 1 &&
          !pinned_[step.result] && made != written_at.end() &&
          used_at[step.result] <= made->second) {
        const std::size_t place = made->second;
        kept[place].result = step.result;
        written_at[step.result] = used_at[step.result] = place;
        continue;
      }
      for (const Slot operand : step.operands) used_at[operand] = kept.size();
      written_at[step.result] = used_at[step.result] = kept.size();
      kept.push_back(step);
    }
    steps = std::move(kept);
  }

  /// Slots that do not last get numbers from `first` on, and give them back when they are dead.
  /// Returns how many numbers that took.
  std::size_t share_slots(Steps& steps, const std::vector<Slot>& numbers, Slot first) const {
    std::unordered_map<Slot, Slot> held;
    std::vector<Slot> spare;
    Slot next = first;
    const auto number_of = [&](Slot slot) {
      if (lasting_[slot]) return numbers[slot];
      if (held.contains(slot)) return held[slot];
      if (spare.empty()) spare.push_back(next++);
      held[slot] = spare.back();
      spare.pop_back();
      return held[slot];
    };
    for (Step& step : std::views::reverse(steps)) {
      const Slot result = step.result;
      step.result = number_of(result);
      if (held.erase(result) > 0) spare.push_back(step.result);
      for (Slot& operand : step.operands) operand = number_of(operand);
    }
    return next - first;
  }

  void renumber() {
    std::vector<Slot> numbers(lasting_.size());
    Slot count = 0;
    for (std::size_t slot = 0; slot < numbers.size(); ++slot)
      numbers[slot] = lasting_[slot] ? count++ : 0;
    std::erase_if(program_.constants, [&](const auto& entry) { return !lasting_[entry.first]; });
    for (auto& entry : program_.constants) entry.first = numbers[entry.first];

    std::unordered_map<std::uint64_t, std::size_t> places;
    program_.slots = count;
    program_.steps.clear();
    for (Block& block : blocks_) {
      program_.slots = std::max(program_.slots, count + share_slots(block.steps, numbers, count));
      places[block.label] = program_.steps.size();
      program_.steps.insert(program_.steps.end(), block.steps.begin(), block.steps.end());
    }
    for (Step& step : program_.steps) {
      for (std::size_t i = 0; i < target_count(step); ++i) step.given[i] = places.at(step.given[i]);
    }
  }

  Program& program_;
  const std::vector<bool>& pinned_;
  std::vector<Block> blocks_;
  std::vector<bool> lasting_;
  std::vector<std::size_t> reads_;
};

}  // namespace

void simplify(Program& program, const std::vector<bool>& pinned) {
  Simplifier(program, pinned).run();
}

}  // namespace vkdrift::interpreter
