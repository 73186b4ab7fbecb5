// usage: replay [DEVICE INDEX]
// Runs plan.txt, and exits 0 if the output is right, 1 if it is wrong and 3 if it could not run.
//
// - `buffer BYTES WORD FILE`: the next buffer holds the end of FILE, or for - WORD repeated.
// - `storage SET BINDING BUFFER BYTES`, or `uniform`: a binding of the next dispatch.
// - `dispatch SPIRV ENTRY PUSH_CONSTANTS X Y Z`
// - `zero BUFFER`
// - `check BUFFER BYTES MANTISSA_BITS FILE`: FILE has each element's right value and allowed error.
//   Integers have no mantissa.
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>

#include "device.hpp"

namespace {

std::string read_file(const std::string& name) {
  const std::ifstream file(name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + name + "; run it in the bundle's folder");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

template <typename T>
T next(std::istream& words) {
  T value{};
  if (!(words >> value)) throw std::runtime_error("a line of plan.txt is broken");
  return value;
}

/// A signed integer, or a float that is laid out as IEEE 754's are.
struct Format {
  std::uint32_t bytes;
  std::uint32_t mantissa_bits;

  [[nodiscard]] std::uint32_t sign() const { return 1U << (8 * bytes - 1); }
  [[nodiscard]] std::uint32_t infinity() const { return sign() - (1U << mantissa_bits); }
  [[nodiscard]] double largest() const { return decode(infinity() - 1); }

  [[nodiscard]] double decode(std::uint32_t bits) const {
    const std::uint32_t rest = bits & (sign() - 1);
    if (mantissa_bits == 0) return static_cast<double>(rest) - (bits & sign());
    const std::uint32_t exponent = std::max(rest >> mantissa_bits, 1U);
    const std::uint32_t bias = infinity() >> (mantissa_bits + 1);
    double size = std::ldexp(rest - ((exponent - 1) << mantissa_bits),
                             static_cast<int>(exponent - bias - mantissa_bits));
    if (rest >= infinity()) size = rest == infinity() ? HUGE_VAL : NAN;
    return bits == rest ? size : -size;
  }

  [[nodiscard]] double value_at(const Buffer& buffer, std::size_t index) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, buffer.bytes + index * bytes, bytes);
    return decode(bits);
  }
};

/// The error as a share of what is allowed.
double miss(double got, double want, double allowed, double largest) {
  const bool overflows_alike = std::isinf(got) && got * want > 0 && std::abs(want) > largest;
  if (got == want || overflows_alike || (std::isnan(got) && std::isnan(want))) return 0;
  const double share = std::abs(got - want) / allowed;
  return std::isnan(share) ? HUGE_VAL : share;
}

bool check_output(const Buffer& buffer, Format format, const std::string& expected) {
  const std::size_t count = expected.size() / (2 * sizeof(double));
  std::size_t wrong = 0;
  std::size_t worst = 0;
  double worst_share = -1;
  const auto pair_at = [&](std::size_t i) {
    std::array<double, 2> pair{};
    std::memcpy(&pair, &expected[i * sizeof(pair)], sizeof(pair));
    return pair;
  };
  for (std::size_t i = 0; i < count; ++i) {
    const double share =
        miss(format.value_at(buffer, i), pair_at(i)[0], pair_at(i)[1], format.largest());
    wrong += share > 1 ? 1 : 0;
    if (share <= worst_share) continue;
    worst_share = share;
    worst = i;
  }
  if (count > 0)
    std::printf("element %zu: got %.9g, want %.9g, allowed error %.3g\n", worst,
                format.value_at(buffer, worst), pair_at(worst)[0], pair_at(worst)[1]);
  std::printf("%zu of %zu elements are wrong\n", wrong, count);
  return wrong == 0;
}

Buffer load_buffer(Device& device, std::istream& words) {
  const Buffer buffer = device.allocate(next<std::size_t>(words));
  const auto word = next<std::uint32_t>(words);
  for (std::size_t at = 0; at < buffer.size; at += sizeof(word))
    std::memcpy(buffer.bytes + at, &word, sizeof(word));
  const auto file = next<std::string>(words);
  if (file == "-") return buffer;
  const std::string bytes = read_file(file);
  if (bytes.size() < buffer.size) throw std::runtime_error(file + " is too short");
  bytes.copy(buffer.bytes, buffer.size, bytes.size() - buffer.size);
  return buffer;
}

bool replay(Device& device) {
  std::istringstream plan(read_file("plan.txt"));
  std::vector<Buffer> buffers;
  std::vector<Binding> bindings;
  std::optional<bool> is_right;
  for (std::string line; std::getline(plan, line);) {
    std::istringstream words(line);
    const auto text = [&] { return next<std::string>(words); };
    const auto number = [&] { return next<std::uint32_t>(words); };
    const std::string command = text();
    if (command == "buffer") {
      buffers.push_back(load_buffer(device, words));
    } else if (command == "storage" || command == "uniform") {
      const auto type = command == "storage" ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                             : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
      bindings.push_back({number(), number(), type, {buffers.at(number()).handle, 0, number()}});
    } else if (command == "dispatch") {
      device.run(
          {read_file(text()), text(), read_file(text()), bindings, number(), number(), number()});
      bindings.clear();
    } else if (command == "zero") {
      const Buffer& buffer = buffers.at(number());
      std::memset(buffer.bytes, 0, buffer.size);
    } else if (command == "check") {
      const Buffer& output = buffers.at(number());
      const Format format{number(), number()};
      is_right = check_output(output, format, read_file(text())) && is_right.value_or(true);
    }
  }
  if (!is_right) throw std::runtime_error("plan.txt checks nothing");
  return *is_right;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    Device device(argc > 1 ? std::stoul(argv[1]) : 0);
    return replay(device) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "replay: %s\n", error.what());
    return 3;
  }
}
