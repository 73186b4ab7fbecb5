#include "cmd/capture/layer/folder.hpp"

#include <fmt/core.h>

#include <system_error>

#include "kernels/platform/files.hpp"

namespace vkdrift::capture {

Folder::Folder(const std::filesystem::path& path, std::size_t most_bytes)
    : path_(std::filesystem::absolute(path)), most_bytes_(most_bytes) {
  namespace fs = std::filesystem;
  fs::create_directories(path_);
  if (lock_.emplace(path_, FolderLock::shared).is_refused() || fs::exists(path_ / config_name))
    throw std::runtime_error(path.string() + " holds a capture already; name another folder");
  for (const char* part : {journals_folder, "data", "shaders"})
    fs::create_directories(path_ / part);
  std::error_code vanished;
  for (const auto& entry : fs::directory_iterator(path_ / "data")) {
    const std::size_t size = entry.file_size(vanished);
    bytes_ += vanished ? 0 : size;
  }
  for (std::size_t process = 1; journal_ == nullptr; ++process) {
    const std::string stem = path_ / journals_folder / fmt::format("{:06}", process);
    journal_ = std::fopen((stem + journal_extension).c_str(), "wxe");
    if (journal_ == nullptr && errno == EEXIST) continue;
    if (journal_ != nullptr) reserve_ = std::fopen((stem + reserve_extension).c_str(), "we");
    if (reserve_ == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot write in " + path.string());
  }
  // There would be no room to say this later.
  add_line({"later ones", "the folder could not be written; is the disk full?"});
  if (has_failed_) throw std::runtime_error("cannot write in " + path.string());
}

bool Folder::write_at(std::FILE* file, std::size_t offset, std::string_view text) {
  // Passing the limit would end the program by a signal.
  const bool is_written = offset + text.size() <= file_size_limit() &&
                          std::fseek(file, static_cast<long>(offset), SEEK_SET) == 0 &&
                          std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                          std::fflush(file) == 0;
  has_failed_ = has_failed_ || !is_written;
  return is_written;
}

bool Folder::add_files(const Files& files) {
  std::error_code ignored;
  Files missing = files;
  std::erase_if(missing, [&](const auto& file) { return exists(path_ / file.first, ignored); });
  std::size_t bytes = 0;
  for (const auto& file : missing) {
    bytes += file.second.size();
    has_failed_ = has_failed_ || file.second.size() > file_size_limit();
  }
  if (has_failed_ || bytes_ + bytes > most_bytes_) return false;
  bytes_ += bytes;
  try {
    for (const auto& [name, data] : missing)
      write_atomically(path_ / name, {{reinterpret_cast<const char*>(data.data()), data.size()}});
  } catch (const std::exception&) {
    has_failed_ = true;
  }
  return !has_failed_;
}

Folder::Line Folder::add_line(const Record& record) {
  const std::string line = fmt::format(
      "{:{}}{}\n", 0, count_width,
      nlohmann::json(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  const std::string room(2 * line.size() + (end_ == 0 ? 8192 : 0), ' ');
  if (has_failed_ || !write_at(reserve_, reserved_, room) || !write_at(journal_, end_, line))
    return 0;
  counts_.push_back({end_});
  end_ += line.size();
  reserved_ += room.size();
  return counts_.size() - 1;
}

void Folder::count(Line line, std::uint64_t more) {
  counts_[line].value += more;
  changed_.insert(line);
}

void Folder::write_counts() {
  for (const Line line : std::exchange(changed_, {}))
    write_at(journal_, counts_[line].offset,
             fmt::format("{:{}}", counts_[line].value, count_width));
}

std::string Folder::words_for_no_room() const {
  return fmt::format("it does not fit within --max-size, which is {} MiB", most_bytes_ >> 20U);
}

}  // namespace vkdrift::capture
