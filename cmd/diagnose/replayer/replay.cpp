// usage: replay [DEVICE INDEX]
// Runs plan.txt, and exits 0 if the output is right, 1 if it is wrong and 3 if it could not run.
//
// - `buffer BYTES WORD FILE`: the next buffer holds WORD repeated, and then FILE unless that is -.
// - `image VIEW_TYPE FORMAT WIDTH HEIGHT DEPTH`: the last buffer is the texels of such an image, by
// Vulkan's numbers. View type 7 is a texel buffer.
// - `bind DESCRIPTOR_TYPE SET BINDING INDEX BUFFER BYTES START`: a descriptor of the next dispatch.
// - `address BUFFER OFFSET OTHER START`: BUFFER gets the address of that byte of OTHER.
// - `dispatch SPIRV ENTRY PUSH_CONSTANTS_BUFFER SUBGROUP_SIZE X Y Z ROBUST`: a subgroup size of 0
// is any. ROBUST is 1 where reads past a buffer or an image give 0.
// - `zero BUFFER`, `copy FROM TO`
// - `check BUFFER KIND BYTES MANTISSA_BITS FILE TOTAL`: FILE has each element's right value and
// allowed error. KIND is signed, unsigned, float, or finite for floats without an infinity. TOTAL
// limits the sum of the squared errors.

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

/// An integer, or a float that is laid out as IEEE 754's are.
struct Format {
  std::string kind;
  std::uint32_t bytes;
  std::uint32_t mantissa_bits;

  [[nodiscard]] std::uint32_t sign() const { return 1U << (8 * bytes - 1); }
  /// The first code that is not a number.
  [[nodiscard]] std::uint32_t infinity() const {
    return sign() - (kind == "finite" ? 1 : 1U << mantissa_bits);
  }
  [[nodiscard]] double largest() const { return decode(infinity() - 1); }

  [[nodiscard]] double decode(std::uint32_t bits) const {
    const std::uint32_t rest = bits & (sign() - 1);
    if (kind == "unsigned") return bits;
    if (kind == "signed") return static_cast<double>(rest) - (bits & sign());
    const std::uint32_t exponent = std::max(rest >> mantissa_bits, 1U);
    const std::uint32_t bias = infinity() >> (mantissa_bits + 1);
    double size = std::ldexp(rest - ((exponent - 1) << mantissa_bits),
                             static_cast<int>(exponent - bias - mantissa_bits));
    if (rest >= infinity()) size = rest == infinity() && kind == "float" ? HUGE_VAL : NAN;
    return bits == rest ? size : -size;
  }

  [[nodiscard]] double value_at(const Buffer& buffer, std::size_t index) const {
    std::uint32_t bits = 0;
    std::memcpy(&bits, buffer.bytes + index * bytes, bytes);
    return decode(bits);
  }
};

/// The error as a share of what is allowed.
double miss(double got, double want, double allowed, const Format& format) {
  if (allowed < 0) return -1;
  const bool has_no_infinity =
      format.kind == "finite" && (std::isnan(got) || got == std::copysign(format.largest(), want));
  const bool overflows_alike =
      ((std::isinf(got) && got * want > 0) || has_no_infinity) && std::abs(want) > format.largest();
  if (got == want || overflows_alike || (std::isnan(got) && std::isnan(want))) return 0;
  const double share = std::abs(got - want) / allowed;
  return std::isnan(share) ? HUGE_VAL : share;
}

bool check_output(const Buffer& buffer, const Format& format, const std::string& expected,
                  double total) {
  const std::size_t count = expected.size() / (2 * sizeof(double));
  std::size_t elements = 0;
  std::size_t wrong = 0;
  std::size_t worst = 0;
  double worst_share = -1;
  double squares = 0;
  const auto pair_at = [&](std::size_t i) {
    std::array<double, 2> pair{};
    std::memcpy(&pair, &expected[i * sizeof(pair)], sizeof(pair));
    return pair;
  };
  for (std::size_t i = 0; i < count; ++i) {
    const double share = miss(format.value_at(buffer, i), pair_at(i)[0], pair_at(i)[1], format);
    elements += share < 0 ? 0 : 1;
    wrong += share > 1 ? 1 : 0;
    if (share > 0 && share <= 1) squares += std::pow(format.value_at(buffer, i) - pair_at(i)[0], 2);
    if (share <= worst_share) continue;
    worst_share = share;
    worst = i;
  }
  if (count > 0)
    std::printf("element %zu: got %.9g, want %.9g, allowed error %.3g\n", worst,
                format.value_at(buffer, worst), pair_at(worst)[0], pair_at(worst)[1]);
  std::printf("%zu of %zu elements are wrong\n", wrong, elements);
  if (squares > total)
    std::printf("the squared errors add up to %.3g, and %.3g is allowed\n", squares, total);
  return wrong == 0 && squares <= total;
}

Buffer load_buffer(Device& device, std::istream& words) {
  const Buffer buffer = device.allocate(next<std::size_t>(words));
  const auto word = next<std::uint32_t>(words);
  for (std::size_t at = 0; at < buffer.size; at += sizeof(word))
    std::memcpy(buffer.bytes + at, &word, sizeof(word));
  const auto file = next<std::string>(words);
  if (file == "-") return buffer;
  const std::string bytes = read_file(file);
  bytes.copy(buffer.bytes, buffer.size);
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
    } else if (command == "image") {
      device.add_image(buffers.at(buffers.size() - 1),
                       {number(), number(), {number(), number(), number()}});
    } else if (command == "bind") {
      bindings.push_back({static_cast<VkDescriptorType>(number()), number(), number(), number(),
                          buffers.at(number()), number(), number()});
    } else if (command == "address") {
      char* const block = buffers.at(number()).bytes;
      char* const place = block + number();
      VkDeviceAddress address = buffers.at(number()).address;
      address += number();
      std::memcpy(place, &address, sizeof(address));
    } else if (command == "dispatch") {
      device.run({read_file(text()), text(), buffers.at(number()), bindings, number(), number(),
                  number(), number(), number() != 0});
      bindings.clear();
    } else if (command == "copy") {
      const Buffer& from = buffers.at(number());
      std::memcpy(buffers.at(number()).bytes, from.bytes, from.size);
    } else if (command == "zero") {
      const Buffer& buffer = buffers.at(number());
      std::memset(buffer.bytes, 0, buffer.size);
    } else if (command == "check") {
      const Buffer& output = buffers.at(number());
      const Format format{text(), number(), number()};
      const std::string expected = read_file(text());
      is_right =
          check_output(output, format, expected, next<double>(words)) && is_right.value_or(true);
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
