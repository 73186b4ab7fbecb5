#include "cmd/capture/layer/journal.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "cmd/capture/layer/reach.hpp"
#include "kernels/platform/process.hpp"
#include "kernels/tensor/hash.hpp"

namespace vkdrift::capture {
namespace {

constexpr const char* past_limit = "--limit was reached";
constexpr const char* unwatched =
    "they are counted, but not watched for NaN, since their copies would take over an eighth of "
    "--max-size";

void read_number(const char* variable, std::size_t& number) {
  const std::string text = environment(variable);
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number == 0)
    throw std::runtime_error(fmt::format("{} is no whole number above 0", variable));
}

Settings settings_of_environment() {
  Settings settings{environment(output_variable), environment(filter_variable)};
  if (settings.output.empty())
    throw std::runtime_error(fmt::format("{} names no folder", output_variable));
  read_number(limit_variable, settings.limit);
  read_number(max_size_variable, settings.max_mebibytes);
  read_number(repeats_variable, settings.repeats);
  return settings;
}

/// With the constants that only the device knew.
Record as_run(const Snapshot& snapshot) {
  Record record = snapshot.record;
  if (snapshot.is_indirect) {
    const std::span counts(snapshot.staged.bytes, sizeof(record.workgroups));
    std::memcpy(record.workgroups.data(), counts.data(), counts.size());
    record.key += hash_of(counts);
  }
  for (const std::size_t index : snapshot.uniforms) {
    const Place& place = record.places[index];
    record.key += hash_of(snapshot.bytes(place.contents, false).subspan(place.offset, place.size));
  }
  return record;
}

enum NonFinite : std::uint8_t { has_infinity = 1, has_nan = 2 };

/// Among the floats of its inputs, or among those that it has changed.
unsigned non_finite_in(const Snapshot& snapshot, bool of_outputs) {
  unsigned found = 0;
  for (std::size_t i = 0; i < snapshot.record.contents.size(); ++i) {
    const Contents& contents = snapshot.record.contents[i];
    const Format& format = format_of(contents.dtype);
    if (!is_float(format.dtype) || contents.is_written != of_outputs) continue;
    const std::byte* before = snapshot.bytes(i, false).data();
    const std::byte* after = snapshot.bytes(i, of_outputs).data();
    for (std::size_t at = 0; at < contents.size; at += format.block_bytes) {
      const double value = format.decode(after + at, 0);
      if (!std::isfinite(value) &&
          (!of_outputs || std::memcmp(before + at, after + at, format.block_bytes) != 0))
        found |= std::isnan(value) ? has_nan : has_infinity;
    }
  }
  return found;
}

/// What it writes and has not `already`, unless its inputs explain that.
unsigned newly_non_finite(const Snapshot& snapshot, unsigned already) {
  const unsigned written = non_finite_in(snapshot, true) & ~already;
  const unsigned given = written != 0 ? non_finite_in(snapshot, false) : 0;
  return (given & has_nan) != 0 ? 0 : written & ~given;
}

bool holds_addresses(const Device& device, const Snapshot& snapshot) {
  for (const std::size_t index : snapshot.address_sources) {
    const Place& place = snapshot.record.places[index];
    const auto bytes = snapshot.bytes(place.contents, false).subspan(place.offset, place.size);
    for (std::size_t at = 0; at + sizeof(VkDeviceAddress) <= bytes.size();
         at += sizeof(VkDeviceAddress)) {
      VkDeviceAddress address = 0;
      std::memcpy(&address, &bytes[at], sizeof(address));
      if (buffer_at(device, address)) return true;
    }
  }
  return false;
}

}  // namespace

Journal::Journal(Settings settings)
    : settings_(std::move(settings)), folder_(settings_.output, settings_.max_mebibytes << 20U) {}

void Journal::check_room(const Snapshot& snapshot, std::size_t earlier, std::size_t bytes) const {
  if (folder_.has_failed()) throw std::runtime_error("the folder cannot be written");
  if (kept_ >= settings_.limit && snapshot.has_final_key()) throw std::runtime_error(past_limit);
  const auto kind = kinds_.find(snapshot.record.key);
  const bool is_repeat =
      snapshot.has_final_key() &&
      earlier + (kind != kinds_.end() ? kind->second.seen : 0) >= settings_.repeats;
  if (bytes > (settings_.max_mebibytes << 20U) / (is_repeat ? 8 : 1))
    throw std::runtime_error(is_repeat ? unwatched : folder_.words_for_no_room());
}

Folder::Line Journal::line_for(const std::string& name, const std::string& cause) {
  // These would otherwise take a line for each of endlessly many names.
  const bool is_general = cause == past_limit || cause == unwatched;
  const std::string shown = is_general ? (cause == unwatched ? "repeats" : "later ones") : name;
  const auto [entry, is_new] = omissions_.try_emplace({shown, cause});
  if (is_new) entry->second = folder_.add_line({shown, cause});
  return entry->second;
}

void Journal::omit(const std::string& name, const std::string& cause) {
  folder_.count(line_for(name, cause), 1);
  folder_.write_counts();
}

Folder::Line Journal::keep(const Snapshot& snapshot, Record record) {
  Folder::Files files{{record.shader, std::as_bytes(std::span(snapshot.module->words))}};
  const auto add_file = [&](std::span<const std::byte> bytes) {
    return files.emplace("data/" + hash_of(bytes) + ".bin", bytes).first->first;
  };
  std::string cause = kept_ < settings_.limit ? "" : past_limit;
  for (std::size_t i = 0; cause.empty() && i < record.contents.size(); ++i) {
    record.contents[i].before = add_file(snapshot.bytes(i, false));
    if (record.contents[i].is_written) record.contents[i].after = add_file(snapshot.bytes(i, true));
  }
  if (cause.empty() && !folder_.add_files(files)) cause = folder_.words_for_no_room();
  if (!cause.empty()) return line_for(record.name, cause);
  ++kept_;
  return folder_.add_line(record);
}

void Journal::add(const Device& device, const Snapshot& snapshot, std::uint64_t number) {
  if (!snapshot.staged.owner) {
    const Record& record = snapshot.record;
    const auto kind = kinds_.find(record.key);
    if (kind != kinds_.end()) folder_.count(kind->second.line, 1);
    if (kind == kinds_.end() || record.cause == unwatched)
      folder_.count(line_for(record.name, record.cause), 1);
    return;
  }
  if (number != snapshot.last_submitted) {
    ++overtaken_[&snapshot];
    return;
  }
  const auto overtaken = overtaken_.extract(&snapshot);
  const std::uint64_t runs = 1 + (overtaken ? overtaken.mapped() : 0);
  Record record = as_run(snapshot);
  if (kept_ >= settings_.limit && !kinds_.contains(record.key))
    return folder_.count(line_for(record.name, past_limit), runs);

  Kind& kind = kinds_[record.key];
  const unsigned non_finite = newly_non_finite(snapshot, kind.non_finite);
  kind.non_finite |= non_finite;
  Folder::Line line = kind.line;
  if (++kind.seen <= settings_.repeats || non_finite != 0) {
    record.number = number;
    record.key += fmt::format("/{}", kind.seen);
    line = holds_addresses(device, snapshot)
               ? line_for(record.name, "its data holds device addresses")
               : keep(snapshot, std::move(record));
    if (kind.seen == 1) kind.line = line;
  }
  folder_.count(line, runs);
}

Journal* journal() {
  static Journal* const only = []() -> Journal* {
    try {
      return new Journal(settings_of_environment());
    } catch (const std::exception& error) {
      fmt::print(stderr, "vkdrift: nothing is captured: {}\n", error.what());
      return nullptr;
    }
  }();
  return only;
}

}  // namespace vkdrift::capture
