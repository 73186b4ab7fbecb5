#include "kernels/interpreter/decode/module.hpp"

#include <cstdio>
#include <set>
#include <sstream>

namespace vkdrift::interpreter {
namespace {

// From NonSemantic.Shader.DebugInfo.100 and SPV_KHR_relaxed_extended_instruction.
constexpr std::uint32_t debug_source = 35;
constexpr std::uint32_t debug_source_continued = 102;
constexpr std::uint32_t debug_line = 103;
constexpr auto forward_instruction = static_cast<spv::Op>(4433);

/// Lines are numbered as the compiler saw them.
Listing listing_of(const std::string& source) {
  Listing listing;
  std::istringstream lines(source);
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (std::sscanf(line.c_str(), " # line %9zu", &number) != 1) listing[number++] = line;
  }
  return listing;
}

}  // namespace

void refuse_malformed() { throw Uninterpretable("the module is malformed"); }

std::vector<Id> targets_of(const Statement& terminator, std::size_t literal_words) {
  if (terminator.op() == spv::OpBranch) return {terminator[1]};
  if (terminator.op() == spv::OpBranchConditional) return {terminator[2], terminator[3]};
  if (terminator.op() != spv::OpSwitch) return {};
  std::vector<Id> targets;
  for (std::size_t at = 2; at < terminator.size(); at += literal_words + 1)
    targets.push_back(terminator[at]);
  return targets;
}

Module::Module(const Spirv& spirv, const std::string& entry_point) {
  std::size_t number = 0;
  for (std::size_t at = spirv_header_words; at < spirv.size();) {
    const std::size_t length = spirv[at] >> spv::WordCountShift;
    if (length == 0 || length > spirv.size() - at) refuse_malformed();
    const Statement statement{std::span(spirv).subspan(at, length), ++number, file_, line_};
    at += length;
    if (read_debug(statement)) continue;
    read_annotation(statement, entry_point);
    read_code(statement);
  }
}

bool Module::read_debug(const Statement& statement) {
  const spv::Op op = statement.op();
  if (op == spv::OpLine) std::tie(file_, line_) = std::pair(statement[1], statement[2]);
  if (op == spv::OpSource && statement.size() > 4)
    sources_[last_source_ = statement[3]] = string_at(statement.words, 4);
  if (op == spv::OpSourceContinued) sources_[last_source_] += string_at(statement.words, 1);
  if (op != spv::OpExtInst && op != forward_instruction)
    return is_one_of(op, {spv::OpLine, spv::OpNoLine, spv::OpNop});
  const std::string set = text(statement[3]);
  if (set != "NonSemantic.Shader.DebugInfo.100")
    return set.starts_with("NonSemantic.") || set == "OpenCL.DebugInfo.100";
  if (statement[4] == debug_source) {
    last_source_ = debug_files_[statement[2]] = statement[5];
    if (statement.size() > 6) sources_[last_source_] = text(statement[6]);
  }
  if (statement[4] == debug_source_continued) sources_[last_source_] += text(statement[5]);
  if (statement[4] == debug_line)
    std::tie(file_, line_) = std::pair(debug_files_[statement[5]], global(statement[6])[3]);
  return true;
}

void Module::read_annotation(const Statement& statement, const std::string& entry_point) {
  const auto operand = [&](std::size_t at) { return at < statement.size() ? statement[at] : 0; };
  switch (statement.op()) {
    case spv::OpName:
    case spv::OpString:
    case spv::OpExtInstImport:
      texts_.try_emplace(statement[1], string_at(statement.words, 2));
      break;
    case spv::OpDecorate:
      decorations_[{statement[1], statement[2], whole}] = operand(3);
      break;
    case spv::OpMemberDecorate:
      decorations_[{statement[1], statement[3], statement[2]}] = operand(4);
      break;
    case spv::OpEntryPoint:
      if (statement[1] == spv::ExecutionModelGLCompute &&
          (entry_point.empty() || string_at(statement.words, 3) == entry_point))
        entry_point_ = statement[2];
      break;
    case spv::OpExecutionMode:
      if (statement[1] == entry_point_ && statement[2] == spv::ExecutionModeRoundingModeRTZ)
        toward_zero_.push_back(statement[3]);
      break;
    default:
      break;
  }
}

void Module::read_code(const Statement& statement) {
  const spv::Op op = statement.op();
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  if (has_type) value_types_[statement[2]] = statement[1];
  if (op == spv::OpFunction) {
    function_ = &(functions_[statement[2]] = {});
    block_ = nullptr;
  } else if (function_ == nullptr) {
    // What the header is too old to know may be a type, or a constant of a type that came before.
    const bool is_new = !has_result && op > spv::OpPtrDiff && op < spv::OpDecorateString;
    if (has_result || is_new)
      globals_.try_emplace(statement[has_type || globals_.contains(statement[1]) ? 2 : 1],
                           statement);
  } else if (op == spv::OpFunctionParameter) {
    function_->parameters.push_back({statement[1], statement[2]});
  } else if (op == spv::OpLabel) {
    if (block_ == nullptr) first_block_ = statement[1];
    block_ = &function_->blocks[statement[1]];
  } else if (op == spv::OpFunctionEnd) {
    if (block_ != nullptr) order_blocks(*function_, first_block_);
    function_ = nullptr;
    line_ = 0;
  } else if (block_ != nullptr) {
    block_->push_back(statement);
  }
}

void Module::order_blocks(Function& function, Id entry) const {
  // The search takes the last first, and what it finishes first comes last.
  const auto successors = [&](Id label) {
    const auto found = function.blocks.find(label);
    if (found == function.blocks.end() || found->second.empty()) refuse_malformed();
    const std::vector<Statement>& block = found->second;
    const bool has_selector =
        block.back().op() == spv::OpSwitch && value_types_.contains(block.back()[1]);
    const bool is_wide = has_selector && global(value_types_.at(block.back()[1]))[2] == 64;
    std::vector<Id> targets = targets_of(block.back(), is_wide ? 2 : 1);
    const Statement& merge = block[block.size() > 1 ? block.size() - 2 : 0];
    if (merge.op() == spv::OpLoopMerge) targets.push_back(merge[2]);
    if (is_one_of(merge.op(), {spv::OpLoopMerge, spv::OpSelectionMerge}))
      targets.push_back(merge[1]);
    return std::pair(label, targets);
  };
  std::set<Id> seen{entry};
  for (std::vector path{successors(entry)}; !path.empty();) {
    auto& [label, targets] = path.back();
    if (targets.empty()) {
      function.structured_order.push_back(label);
      path.pop_back();
      continue;
    }
    const Id next = targets.back();
    targets.pop_back();
    if (seen.insert(next).second) path.push_back(successors(next));
  }
  std::ranges::reverse(function.structured_order);
}

const Statement& Module::global(Id id) const {
  if (!globals_.contains(id)) refuse_malformed();
  return globals_.at(id);
}

const Function& Module::function(Id id) const {
  if (!functions_.contains(id) || functions_.at(id).structured_order.empty()) refuse_malformed();
  return functions_.at(id);
}

std::optional<std::uint32_t> Module::decoration(Id id, spv::Decoration which,
                                                std::uint32_t member) const {
  const auto found = decorations_.find({id, static_cast<std::uint32_t>(which), member});
  return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
}

std::string Module::text(Id id) const { return texts_.contains(id) ? texts_.at(id) : ""; }

std::shared_ptr<const Listing> Module::listing(Id file) const {
  std::shared_ptr<const Listing>& listing = listings_[file];
  if (!listing && sources_.contains(file))
    listing = std::make_shared<const Listing>(listing_of(sources_.at(file)));
  return listing;
}

}  // namespace vkdrift::interpreter
