#include "cmd/text/json_text.hpp"
#include "kernels/platform/files.hpp"
#include "kernels/platform/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace vkdrift {
namespace {

/// Overwrites in place, since results can be a gigabyte.
class Tidier {
 public:
  explicit Tidier(std::string text) : text_(std::move(text)) {}

  std::string run() && {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      const bool is_plain = c >= '0' || c == '"' || c == ',' || c == '.';
      if ((is_plain && static_cast<unsigned char>(c) < 0x80) || (!skip_space() && !blank_comment()))
        take_token();
    }
    return bare_nans_.empty() ? std::move(text_) : with_quoted_nans();
  }

 private:
  [[nodiscard]] bool sees(std::string_view word) const {
    return text_[at_] == word[0] && text_.compare(at_, word.size(), word) == 0;
  }

  void blank_until(std::size_t end) {
    for (; at_ < std::min(end, text_.size()); ++at_) {
      if (text_[at_] != '\n') text_[at_] = ' ';
    }
  }

  bool skip_space() {
    // A byte-order mark, and the no-break space of text that was copied from a page.
    for (const std::string_view space : {"\uFEFF", "\u00A0"}) {
      if (!sees(space)) continue;
      blank_until(at_ + space.size());
      return true;
    }
    char& c = text_[at_];
    if (c == '\r' && !sees("\r\n")) c = '\n';
    if (c != ' ' && c != '\n' && c != '\r' && c != '\t') return false;
    ++at_;
    return true;
  }

  bool blank_comment() {
    if (sees("//") || sees("#")) {
      blank_until(text_.find_first_of("\r\n", at_));
      return true;
    }
    if (!sees("/*")) return false;
    const std::size_t end = text_.find("*/", at_ + 2);
    // The parser will stop at a comment that never ends.
    if (end == std::string::npos) at_ = text_.size();
    if (end != std::string::npos) blank_until(end + 2);
    return true;
  }

  void take_token() {
    const char c = text_[at_];
    if ((c == ']' || c == '}') && loose_comma_ != std::string::npos) text_[loose_comma_] = ' ';
    const bool follows_value = last_ != '[' && last_ != '{' && last_ != ',' && last_ != ':';
    loose_comma_ = c == ',' && follows_value ? at_ : std::string::npos;
    last_ = c;
    if (c == '"') {
      for (++at_; at_ < text_.size() && text_[at_] != '"'; ++at_) at_ += text_[at_] == '\\' ? 1 : 0;
    } else if (c >= '0' && c <= '9') {
      while (text_[at_ + 1] >= '0' && text_[at_ + 1] <= '9') ++at_;

    } else if (c == 'N' && sees("NaN")) {
      bare_nans_.push_back(at_);
    } else if ((c == '-' && respell("-Infinity", R"("-inf"   )")) ||
               (c == 'I' && respell("Infinity", R"("inf"   )"))) {
      return;
    }
    ++at_;
  }

  bool respell(std::string_view word, std::string_view as) {
    if (!sees(word)) return false;
    std::ranges::copy(as, &text_[at_]);
    at_ += word.size();
    return true;
  }

  [[nodiscard]] std::string with_quoted_nans() const {
    std::string text;
    text.reserve(text_.size() + 2 * bare_nans_.size());
    std::size_t done = 0;
    for (const std::size_t nan : bare_nans_) {
      text.append(text_, done, nan - done).append(R"("nan")");
      done = nan + 3;
    }
    return std::move(text.append(text_, done));
  }

  std::string text_;
  std::size_t at_ = 0;
  char last_ = '[';  ///< the start of the last token
  std::size_t loose_comma_ = std::string::npos;
  std::vector<std::size_t> bare_nans_;
};

}  // namespace

std::string strict_json(std::string bytes) {
  try {
    bytes = as_utf8(std::move(bytes));
  } catch (const FileError& error) {
    throw BadInput("", error.what());
  }
  // The parser would take it for the end, and pass over the rest.
  if (bytes.find('\0') != std::string::npos)
    throw BadInput("", "it holds a zero byte, so it is not JSON text; save it as UTF-8");
  return Tidier(std::move(bytes)).run();
}

}  // namespace vkdrift
