#include "cmd/text/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "cmd/text/names.hpp"
#include "cmd/text/tree_builder.hpp"

namespace vkdrift {
namespace {

using Json = nlohmann::ordered_json;
using Streamed = std::set<std::string, std::less<>>;

struct Lines {
  std::size_t read = 1;
  std::size_t of_token = 1;  ///< the parser reads one character past a number
};

/// The library tells nobody where a value is, so its input keeps count.
struct CountingIterator : std::iterator_traits<std::istream_iterator<char>> {
  const char& operator*() const { return *at; }
  CountingIterator& operator++() {
    if (*at == '\n') ++lines->read;
    if (static_cast<unsigned char>(*at++) > ' ') lines->of_token = lines->read;
    return *this;
  }
  bool operator==(const CountingIterator& other) const { return at == other.at; }

  const char* at;
  Lines* lines;
};

std::string_view cure_for(std::string_view cause, std::string_view last_read) {
  const auto says = [&](std::string_view part) { return cause.find(part) != std::string::npos; };
  if (says("overflow")) return R"(write a smaller number, or "inf")";
  if (says("UTF-8")) return "save the file as UTF-8";
  if (says("backslash") || says("\\u")) return "write / in a path, or double each backslash";
  if (says("control character") || says("closing quote")) return "close the string on its line";
  if (says("unexpected end of input")) return "the file is cut short, or a } or ] is missing";
  if (says("expected end of input")) return "keep one JSON object in the file";
  if (last_read.ends_with('/')) return "end the comment with */";
  if (last_read.ends_with('\'') || last_read.ends_with('\xe2'))
    return "put keys and strings in straight double quotes";
  if (says("invalid number") || last_read.ends_with('.') || last_read.ends_with('+'))
    return "write a number like 0.5, -1 or 1e-3";
  if (says("invalid literal"))
    return "put keys and strings in double quotes, and write true, false and null in lower case";
  return "look for a missing or extra comma, colon or bracket";
}

/// Visits every value, and stops at a fault of syntax or at a limit.
class Walker final : public nlohmann::json_sax<Json> {
 public:
  using Visitor = std::function<void(const std::string& path, std::size_t line)>;

  Walker(const Streamed& streamed, Visitor visitor, TreeBuilder* builder = nullptr)
      : streamed_(streamed), visitor_(std::move(visitor)), builder_(builder) {}

  /// Returns the repeated keys.
  Mistakes walk(const std::string& text) && {
    Json::sax_parse(CountingIterator{{}, text.data(), &lines_},
                    CountingIterator{{}, text.data() + text.size(), &lines_}, this);
    return std::move(repeated_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return add(nullptr); }
  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Open& object = open_.back();
    object.key = name;
    // Hashes, since a set of strings would take a third of the time.
    const std::size_t hash = std::hash<std::string>()(name);
    const auto earlier = std::span(key_hashes_).subspan(object.first_key);
    if (std::ranges::count(earlier, hash) > 0 && !repeated_.is_full())
      repeated_.add(here(fmt::format("the key '{}' is here twice; remove one", printable(name))));
    if (earlier.size() >= JsonText::most_keys)
      fail(fmt::format("the object is above the limit of {} keys; split it", JsonText::most_keys));
    key_hashes_.push_back(hash);
    if (visitor_) visitor_(path(), lines_.of_token);
    if (builder_ != nullptr) builder_->key(name);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& last_read,
                   const Json::exception& error) override {
    // Of "[tag] parse error at ...: syntax error while ... - CAUSE; last read: ...", the cause.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string::npos ? dash + 3 : cause.find(' ') + 1);
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 120));
    std::string_view tail =
        std::string_view(last_read).substr(last_read.size() - std::min(last_read.size(), near));
    // The parser stops at the first byte of a character such as a curly quote.
    if (!tail.empty() && static_cast<unsigned char>(tail.back()) >= 0xc0) tail.remove_suffix(1);
    if (values_ == 0 && cause.starts_with("unexpected end"))
      throw BadInput("", "it is empty; write a JSON object in it");
    fail(fmt::format("not valid JSON near `{}` ({}); {}", tail, cause, cure_for(cause, last_read)));
  }

 private:
  static constexpr std::size_t near = 24;

  struct Open {
    bool is_list;
    std::size_t values_before;
    std::size_t first_key;  ///< among the hashes
    std::size_t items = 0;
    std::optional<std::string> key;
  };

  bool add(const auto& value) {
    count_value();
    if (builder_ != nullptr) builder_->add(value);
    return true;
  }

  bool count_value() {
    if (++values_ > JsonText::most_values) {
      fail(fmt::format("the file is above the limit of {} values; put large tensors in .npy files",
                       JsonText::most_values));
    }
    if (!open_.empty()) ++open_.back().items;
    if (visitor_ && (open_.empty() || open_.back().is_list)) visitor_(path(), lines_.of_token);
    return true;
  }

  bool open(bool is_list) {
    count_value();
    if (open_.size() >= JsonText::most_depth)
      fail(fmt::format("the nesting is above the limit of {}; flatten it", JsonText::most_depth));
    open_.push_back(
        {.is_list = is_list, .values_before = values_, .first_key = key_hashes_.size()});
    if (builder_ != nullptr) builder_->open(is_list);
    return true;
  }

  bool close() {
    if (open_.size() == 3 && streamed_.contains(open_[0].key.value_or("")) && open_[1].is_list)
      values_ = open_.back().values_before;
    key_hashes_.resize(open_.back().first_key);
    open_.pop_back();
    if (builder_ != nullptr) builder_->close();
    return true;
  }

  [[nodiscard]] std::string path() const {
    std::string text;
    for (const Open& level : open_) {
      if (level.is_list && level.items > 0) text += fmt::format("[{}]", level.items - 1);
      if (level.key) text.append(text.empty() ? "" : ".").append(level.key->substr(0, 300));
    }
    return text;
  }

  [[nodiscard]] Mistake here(std::string message) const {
    return {.path = path(), .message = std::move(message), .line = lines_.of_token};
  }

  [[noreturn]] void fail(std::string message) {
    std::vector<Mistake> mistakes = repeated_.all();
    mistakes.push_back(here(std::move(message)));
    throw BadInput(std::move(mistakes));
  }

  const Streamed& streamed_;
  Visitor visitor_;
  TreeBuilder* builder_;
  std::vector<std::size_t> key_hashes_;
  Lines lines_;
  std::vector<Open> open_;
  std::size_t values_ = 0;
  Mistakes repeated_;
};

std::string parent_of(const std::string& path) {
  const std::size_t cut = path.find_last_of(".[");
  return cut == std::string::npos ? "" : path.substr(0, cut);
}

}  // namespace

JsonText::JsonText(std::string bytes)
    : text_(strict_json(std::move(bytes))),
      repeated_keys_(Walker(streamed_, nullptr).walk(text_)) {}

JsonText::JsonText(std::string bytes, Json& tree, const Takers& take)
    : text_(strict_json(std::move(bytes))) {
  for (const auto& taker : take) streamed_.insert(taker.first);
  TreeBuilder builder(tree, take);
  repeated_keys_ = Walker(streamed_, nullptr, &builder).walk(text_);
}

std::vector<Mistake> JsonText::located(std::vector<Mistake> mistakes) const {
  // Folded, since an op names a place in its own spelling.
  const auto key_of = [](const std::string& path) { return folded(path.substr(0, 1000)); };
  std::map<std::string, std::size_t> lines;
  for (const Mistake& mistake : mistakes) {
    for (std::string path = key_of(mistake.path); !path.empty(); path = parent_of(path))
      lines.emplace(path, 0);
  }
  if (!mistakes.empty()) {
    lines.emplace("", 0);
    Walker(streamed_, [&](const std::string& path, std::size_t line) {
      if (const auto wanted = lines.find(key_of(path)); wanted != lines.end())
        wanted->second = line;
    }).walk(text_);
  }
  for (Mistake& mistake : mistakes) {
    for (std::string path = key_of(mistake.path); mistake.line == 0; path = parent_of(path))
      mistake.line = lines.at(path);
  }
  std::ranges::stable_sort(mistakes, {}, &Mistake::line);
  return mistakes;
}

}  // namespace vkdrift
