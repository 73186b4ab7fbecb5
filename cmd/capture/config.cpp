#include "cmd/capture/config.hpp"

#include <fmt/core.h>

#include <fstream>

#include "cmd/capture/case.hpp"
#include "cmd/config/limits.hpp"
#include "cmd/config/parse_parts.hpp"
#include "cmd/config/tuned_config.hpp"
#include "cmd/outcome.hpp"
#include "cmd/report/numbers.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/files.hpp"
#include "kernels/platform/folder_lock.hpp"

namespace vkdrift::capture {
namespace {

namespace fs = std::filesystem;

struct Counted {
  Record record;
  std::size_t count = 0;
  Json made;  ///< its case
};

/// In name order. The layer may be renaming some.
std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Counted> read_journal(const fs::path& file) {
  std::vector<Counted> entries;
  std::ifstream stream(file);
  // A last line without its end was cut short by a crash, or is being written.
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    try {
      entries.push_back({nlohmann::json::parse(line.substr(count_width)),
                         std::strtoull(line.c_str(), nullptr, 10)});
    } catch (const std::exception&) {
      entries.push_back({{"unknown ones", "their records are damaged"}, 1});
    }
  }
  return entries;
}

/// In the order of the dispatches, with those of each process after those of the one before.
std::vector<Counted> read_journals(const fs::path& folder) {
  std::vector<Counted> all;
  std::map<std::string, std::size_t> places;
  std::size_t earlier = 0;
  for (const fs::path& file : files_in(folder / journals_folder, journal_extension)) {
    std::vector<Counted> entries = read_journal(file);
    std::ranges::stable_sort(entries, {}, [](const Counted& one) { return one.record.number; });
    std::size_t last = 0;
    for (auto& [record, count, made] : entries) {
      // A crash may have come between a case and its count.
      if (record.cause.empty()) count = std::max<std::size_t>(count, 1);
      last = record.number += earlier;
      const auto [place, is_new] = places.emplace(
          record.cause.empty() ? record.key : record.name + record.cause, all.size());
      if (is_new) all.push_back({std::move(record)});
      all[place->second].count += count;
    }
    earlier = std::max(earlier, last);
  }
  return all;
}

/// Row ids and globs have uses for the characters that it replaces.
std::string unique_name(std::string wanted, std::map<std::string, std::size_t>& taken) {
  constexpr std::size_t longest = 120;
  wanted = plain_text(wanted.substr(0, longest));
  std::ranges::replace_if(
      wanted, [](char c) { return contains(std::string_view("/\\*?[]"), c); }, '_');
  std::string name = wanted;
  while (++taken[name] > 1) name = fmt::format("{}-{}", wanted, taken[wanted]);
  return name;
}

/// One that cannot be made gets a cause.
void make_cases(const fs::path& folder, std::vector<Counted>& entries) {
  std::map<std::string, std::size_t> names;
  std::map<std::string, std::vector<Counted*>> by_shader;
  for (Counted& entry : entries) {
    if (!entry.record.cause.empty()) continue;
    entry.record.name = unique_name(entry.record.name, names);
    by_shader[entry.record.shader].push_back(&entry);
  }
  // Validating and reflecting the modules can take as long as a short program.
  const auto groups = transformed(by_shader, [](const auto& entry) { return entry.second; });
  ThreadPool().for_each(groups.size(), 1, [&](std::size_t i) {
    CaseWriter writer(folder);
    for (Counted* entry : groups[i]) {
      try {
        entry->made = writer.case_of(entry->record, entry->count);
      } catch (const std::exception& error) {
        entry->record.cause = error.what();
      }
    }
  });
}

std::size_t bytes_in(const fs::path& folder) {
  std::size_t bytes = 0;
  for (const fs::path& file : files_in(folder / "data", ".bin")) {
    std::error_code vanished;
    const std::size_t size = fs::file_size(file, vanished);
    bytes += vanished ? 0 : size;
  }
  return bytes;
}

}  // namespace

std::string Extent::words(const std::string& folder) const {
  if (cases == 0)
    return omissions.empty() ? "the program used Vulkan, but no compute dispatch of it was chosen "
                               "and finished, so nothing was captured"
                             : "no dispatch could be captured";
  return plain_text(fmt::format("captured {} as {} in {}, with {} of data",
                                counted(dispatches, "dispatch", "es"), counted(cases, "case"),
                                (fs::path(folder) / config_name).string(), format_bytes(bytes)));
}

bool has_only_records(const fs::path& folder) {
  std::error_code unreadable;
  return !files_in(folder / journals_folder, journal_extension).empty() &&
         !fs::exists(folder / config_name, unreadable);
}

Extent extent_of(const fs::path& folder) {
  Extent extent{.bytes = bytes_in(folder)};
  for (const Counted& one : read_journals(folder)) extent.cases += one.record.cause.empty() ? 1 : 0;
  return extent;
}

Extent write_config(const fs::path& folder) {
  const FolderLock lock(folder, FolderLock::sole);
  if (lock.is_refused() || !has_only_records(folder))
    throw UsageError(folder.string() +
                     " is still being captured; wait until all of the program has ended");
  Extent extent{.bytes = bytes_in(folder)};
  Json config{{"version", config_version},
              {"name", "capture"},
              {"description", "A program's compute dispatches, with its shaders and its data."},
              {"defaults", {{"backends", "vulkan"}}},
              {"cases", Json::array()}};
  std::vector<Counted> entries = read_journals(folder);
  make_cases(folder, entries);
  for (auto& [record, count, made] : entries) {
    if (record.cause.empty()) {
      config["cases"].push_back(std::move(made));
      extent.dispatches += count;
    }
    if (record.cause.empty() || count == 0) continue;
    config["not_captured"].push_back(
        {{"name", record.name}, {"count", count}, {"why", record.cause}});
    extent.omissions.push_back(omission_words(record.name, count, record.cause));
  }
  extent.cases = config["cases"].size();
  for (const fs::path& reserve : files_in(folder / journals_folder, reserve_extension))
    fs::remove(reserve);
  if (extent.cases > 0) write_atomically(folder / config_name, {format_config(config)});
  fs::remove_all(folder / journals_folder);
  for (const char* part : {"data", "shaders"}) {
    for (const fs::path& draft : files_in(folder / part, ".part")) fs::remove(draft);
    if (extent.cases == 0) fs::remove_all(folder / part);
  }
  return extent;
}

}  // namespace vkdrift::capture
