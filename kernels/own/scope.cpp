#include "kernels/own/scope.hpp"

#include <fmt/format.h>
#include <muParser.h>
#include <cmath>
#include <deque>
#include "kernels/platform/text.hpp"

namespace vkdrift {

namespace {

// A minus sign would end a name, so "[-1]" is looked up as "[_1]".
std::string with_index_signs(std::string text, char from, char to) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i - 1] == '[' && text[i] == from) text[i] = to;
  }
  return text;
}

/// muparser would assign, which is never what a config means.
void refuse_assignment(const std::string& text) {
  for (std::size_t at = text.find('=', 1); at != std::string::npos; at = text.find('=', at + 1)) {
    if (std::string_view("<>!=").find(text[at - 1]) == std::string_view::npos &&
        text[at + 1] != '=') {
      throw ExpressionError(fmt::format("'{}' has a lone =; write == to compare", text));
    }
  }
}

void define_functions(mu::Parser& parser) {
  parser.DefineFun("ceil", +[](double x) { return std::ceil(x); });
  parser.DefineFun("floor", +[](double x) { return std::floor(x); });
  parser.DefineFun("ceil_div", +[](double a, double b) { return std::ceil(a / b); });
  parser.DefineFun("round_up", +[](double a, double b) { return std::ceil(a / b) * b; });
  parser.DefineOprt("%", +[](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
}

}  // namespace

void Scope::add(const Params& params) {
  for (const auto& [name, value] : params) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      set(name, static_cast<double>(*number));
    } else if (const auto* fraction = std::get_if<double>(&value)) {
      set(name, *fraction);
    } else {
      const std::string& word = words_[name] = std::get<std::string>(value);
      // A quoted number is one in expressions, and keeps its spelling in a macro.
      if (const auto quoted = decimal_in(word); quoted && std::isfinite(*quoted)) {
        set(name, *quoted);
      } else {
        numbers_.erase(name);
      }
    }
  }
}

void Scope::add_list(const std::string& name, std::vector<double> values) {
  lists_[name] = std::move(values);
}

void Scope::add(const std::string& name, const Shape& shape) {
  set(name + ".count", static_cast<double>(element_count(shape)));
  set(name + ".rank", static_cast<double>(shape.size()));
  const Shape strides = row_major_strides(shape);
  add_list(name + ".shape", {shape.begin(), shape.end()});
  add_list(name + ".strides", {strides.begin(), strides.end()});
}

void Scope::add(const Problem& problem) {
  for (const auto& [name, type] : problem.inputs) add(name, type.shape);
  for (const Output& output : problem.outputs) add(output.name, output.type.shape);
  for (const auto& [name, value] : problem.attrs) {
    if (const auto* list = std::get_if<Integers>(&value)) {
      add_list("attrs." + name, {list->begin(), list->end()});
    } else if (const auto* real = std::get_if<double>(&value)) {
      set("attrs." + name, *real);
    } else {
      const auto* flag = std::get_if<bool>(&value);
      set("attrs." + name, flag != nullptr ? static_cast<double>(*flag)
                                           : static_cast<double>(std::get<std::int64_t>(value)));
    }
  }
}

double Scope::look_up(const std::string& name) const {
  used_.insert(name);
  if (const auto number = numbers_.find(name); number != numbers_.end()) return number->second;
  const std::size_t bracket = name.find('[');
  const auto list = lists_.find(name.substr(0, bracket));
  if (list == lists_.end()) {
    std::vector<std::string> known;
    known.reserve(numbers_.size() + lists_.size());
    for (const auto& entry : numbers_) known.push_back(entry.first);
    for (const auto& entry : lists_) known.push_back(entry.first + "[i]");
    throw ExpressionError(
        fmt::format("'{}' is no number here; use one of {}", name, fmt::join(known, ", ")));
  }
  const auto size = std::ssize(list->second);
  for (std::ptrdiff_t i = -size; i < size; ++i) {
    if (name == fmt::format("{}[{}]", list->first, i)) return list->second[(i + size) % size];
  }
  throw ExpressionError(fmt::format("'{}' is not an item of {} = [{}]; mend the index", name,
                                    list->first, fmt::join(list->second, ", ")));
}

double Scope::number(const std::string& expression) const {
  if (const auto plain = decimal_in(expression)) return *plain;

  refuse_assignment(expression);
  struct Variables {
    const Scope& scope;
    std::deque<double> values;
  } variables{*this};
  const auto look_up_variable = [](const char* name, void* context) {
    auto& own = *static_cast<Variables*>(context);
    return &own.values.emplace_back(own.scope.look_up(with_index_signs(name, '_', '-')));
  };
  try {
    mu::Parser parser;
    parser.DefineNameChars("0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.[]");
    // Folding would turn a division into a product with a rounded reciprocal.
    parser.EnableOptimizer(false);
    define_functions(parser);
    parser.SetVarFactory(look_up_variable, &variables);
    parser.SetExpr(with_index_signs(expression, '-', '_'));
    const double value = parser.Eval();
    if (parser.GetNumResults() != 1)
      throw ExpressionError("it has several values; write a JSON list");
    return value;
  } catch (const mu::ParserError& error) {
    throw ExpressionError(fmt::format("'{}' is no expression: {}", expression, error.GetMsg()));
  }
}

std::vector<double> Scope::numbers(const std::string& expression) const {
  const auto list = lists_.find(expression);
  return list != lists_.end() ? list->second : std::vector{number(expression)};
}

std::string Scope::text(std::string_view pattern) const {
  std::string result;
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos;
       open = pattern.find('{')) {
    const std::size_t close = pattern.find('}', open);
    if (close == std::string_view::npos) throw ExpressionError("a '{' is not closed; add its '}'");
    const std::string expression(pattern.substr(open + 1, close - open - 1));
    const auto word = words_.find(expression);
    used_.insert(expression);
    result += pattern.substr(0, open);
    result += word != words_.end() ? word->second : fmt::format("{}", number(expression));
    pattern.remove_prefix(close + 1);
  }
  return result.append(pattern);
}

}  // namespace vkdrift
