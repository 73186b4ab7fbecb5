#include "kernels/ops/conv/cpu.hpp"

#include <optional>
#include <vector>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"

// The terms are summed in the order of the weights in either layout, which the bound relies on.

namespace vkdrift {
namespace {

constexpr std::size_t panel_terms = 256;

/// What all threads share: the weights as the product wants them, and the bias.
struct Filters {
  Filters(const ConvGeometry& geometry, Tensors tensors, bool by_columns)
      : count(geometry.groups * geometry.filters),
        weights(by_columns ? geometry.terms() : count,
                by_columns ? count + panel_strip : geometry.terms()),
        bias(count) {
    const std::size_t terms = geometry.terms();
    by_columns ? weights.load(*tensors[1], {0, 1, terms}, terms, count)
               : weights.load(*tensors[1], {0, terms, 1}, count, terms);
    if (geometry.has_bias) copy_run(*tensors[3], 0, 1, count, bias.data());
  }

  std::size_t count;
  Panel<float> weights;
  std::vector<float> bias;
};

/// Some consecutive pixels of one image, in all filters of one group.
struct Tile {
  std::size_t image;
  std::size_t group;
  std::size_t pixel;
  std::size_t pixels;
};

struct Job {
  const ConvGeometry& geometry;
  Tensors tensors;
  const Filters& filters;
  bool in_half;
  std::size_t tile_pixels;
  std::size_t depth = std::min(panel_terms, geometry.terms());
};

/// The results that read inside the input at one tap, from `begin` to `end`.
struct Inside {
  Inside(const ConvAxis& axis, std::size_t tap) {
    const auto first_from = [&, offset = tap * axis.dilation](std::size_t place) {
      return std::min(place > offset ? ceil_div(place - offset, axis.stride) : 0, axis.output);
    };
    begin = first_from(axis.before);
    end = first_from(axis.before + axis.input);
  }

  std::size_t begin;
  std::size_t end;
};

/// nchw: the weights times patches, each of whose rows is a shifted piece of one plane.
class PlaneTiles {
 public:
  explicit PlaneTiles(const Job& job)
      : job_(job), patches_(job.depth, job.tile_pixels), sums_(geometry_.filters, job.tile_pixels) {
    for (std::size_t tap = 0; tap < geometry_.taps(); ++tap) {
      const std::size_t down = tap / geometry_.columns.window;
      const std::size_t across = tap % geometry_.columns.window;
      taps_.push_back(
          {down, across, Inside(geometry_.rows, down), Inside(geometry_.columns, across)});
    }
  }

  void convolve(const Tile& tile) {
    const std::size_t filter = tile.group * geometry_.filters;
    const Panel<float>& weights = job_.filters.weights;
    std::size_t first = 0;
    do {
      const std::size_t terms = std::min(job_.depth, geometry_.terms() - first);
      for (std::size_t i = 0; i < terms; ++i) gather(tile, first + i, patches_[i]);
      multiply_panels({weights[filter] + first, weights.stride(), patches_[0], patches_.stride(),
                       sums_[0], sums_.stride(), geometry_.filters, tile.pixels, terms, first == 0,
                       job_.in_half});
      first += terms;
    } while (first < geometry_.terms());
    for (std::size_t i = 0; i < geometry_.filters; ++i) {
      activate_sums(&job_.filters.bias[filter + i], 0, geometry_.activation, tile.pixels, sums_[i]);
      store_block(sums_[i], tile.pixels, *job_.tensors[2],
                  geometry_.output_place(tile.image, filter + i, tile.pixel));
    }
  }

 private:
  struct Tap {
    std::size_t down;
    std::size_t across;
    Inside rows;
    Inside columns;
  };

  void gather(const Tile& tile, std::size_t term, float* values) const {
    const Tap& tap = taps_[term % taps_.size()];
    if (tap.columns.begin == tap.columns.end) return std::fill(values, values + tile.pixels, 0.0F);
    const ConvAxis& columns = geometry_.columns;
    const std::size_t width = columns.output;
    const std::size_t corner =
        geometry_.input_place(tile.image, tile.group * geometry_.channels + term / taps_.size(),
                              geometry_.rows.source(0, tap.down), columns.source(0, tap.across));
    const std::size_t row_step = geometry_.rows.stride * columns.input;
    const std::size_t last = tile.pixel + tile.pixels;
    // Pixels from `begin` to `end` lie in the rows that read inside the input.
    const std::size_t begin =
        std::clamp(tap.rows.begin * width + tap.columns.begin, tile.pixel, last);
    const std::size_t end =
        std::clamp(std::max(tap.rows.end * width + tap.columns.end, width) - width, begin, last);
    std::fill(values, values + (begin - tile.pixel), 0.0F);
    std::fill(values + (end - tile.pixel), values + tile.pixels, 0.0F);
    // Rows of like length are one run, in which the padding is then cleared.
    const bool is_one_run = columns.stride == 1 && row_step == width;
    if (is_one_run && begin < end)
      copy_run(*job_.tensors[0], corner + begin, 1, end - begin, values + (begin - tile.pixel));
    if (is_one_run) {
      for (std::size_t x = 0; x < tap.columns.begin; ++x) clear_column(x, tile, values);
      for (std::size_t x = tap.columns.end; x < width; ++x) clear_column(x, tile, values);
      return;
    }
    for (std::size_t y = begin / width; y * width < end; ++y) {
      const std::size_t start = y * width;
      const std::size_t from = std::clamp(start + tap.columns.begin, begin, end);
      const std::size_t to = std::clamp(start + tap.columns.end, begin, end);
      std::fill(values + (std::max(start, begin) - tile.pixel), values + (from - tile.pixel), 0.0F);
      std::fill(values + (to - tile.pixel), values + (std::min(start + width, end) - tile.pixel),
                0.0F);
      if (from < to)
        copy_run(*job_.tensors[0], corner + y * row_step + (from - start) * columns.stride,
                 columns.stride, to - from, values + (from - tile.pixel));
    }
  }

  void clear_column(std::size_t x, const Tile& tile, float* values) const {
    const std::size_t width = geometry_.columns.output;
    for (std::size_t i = (x + width - tile.pixel % width) % width; i < tile.pixels; i += width)
      values[i] = 0;
  }

  const Job& job_;
  const ConvGeometry& geometry_ = job_.geometry;
  Panel<float> patches_;
  Panel<float> sums_;
  std::vector<Tap> taps_;
};

/// What a pixel reads at one tap, unless that is padding.
std::optional<std::size_t> tap_place(const ConvGeometry& geometry, std::size_t image,
                                     std::size_t channel, std::size_t pixel, std::size_t tap) {
  const ConvAxis& columns = geometry.columns;
  const std::size_t y = geometry.rows.source(pixel / columns.output, tap / columns.window);
  const std::size_t x = columns.source(pixel % columns.output, tap % columns.window);
  if (y >= geometry.rows.input || x >= columns.input) return std::nullopt;
  return geometry.input_place(image, channel, y, x);
}

/// nhwc: patches, each of whose rows is runs of channels, times the weights.
class PixelTiles {
 public:
  explicit PixelTiles(const Job& job)
      : job_(job),
        patches_(job.tile_pixels, job.depth),
        sums_(job.tile_pixels, geometry_.filters) {}

  void convolve(const Tile& tile) {
    const std::size_t filter = tile.group * geometry_.filters;
    const Panel<float>& weights = job_.filters.weights;
    std::size_t first = 0;
    do {
      const std::size_t terms = std::min(job_.depth, geometry_.terms() - first);
      for (std::size_t done = 0; done < terms;)
        done += gather(tile, first + done, terms - done, done);
      multiply_panels({patches_[0], patches_.stride(), weights[first] + filter, weights.stride(),
                       sums_[0], sums_.stride(), tile.pixels, geometry_.filters, terms, first == 0,
                       job_.in_half});
      first += terms;
    } while (first < geometry_.terms());
    for (std::size_t i = 0; i < tile.pixels; ++i) {
      activate_sums(job_.filters.bias.data() + filter, 1, geometry_.activation, geometry_.filters,
                    sums_[i]);
      store_block(sums_[i], geometry_.filters, *job_.tensors[2],
                  geometry_.output_place(tile.image, filter, tile.pixel + i));
    }
  }

 private:
  /// The terms of one tap, from `term` on and at most `most`. Returns how many.
  std::size_t gather(const Tile& tile, std::size_t term, std::size_t most, std::size_t column) {
    const auto [channel, tap] = geometry_.channel_and_tap(term);
    const std::size_t count = std::min(most, geometry_.channels - channel);
    for (std::size_t i = 0; i < tile.pixels; ++i) {
      if (const auto place =
              tap_place(geometry_, tile.image, tile.group * geometry_.channels + channel,
                        tile.pixel + i, tap)) {
        copy_run(*job_.tensors[0], *place, 1, count, patches_[i] + column);
      } else {
        std::fill_n(patches_[i] + column, count, 0.0F);
      }
    }
    return count;
  }

  const Job& job_;
  const ConvGeometry& geometry_ = job_.geometry;
  Panel<float> patches_;
  Panel<float> sums_;
};

/// nhwc with a group for each channel: a tile has all groups, as the lanes of its vectors.
class ChannelTiles {
 public:
  explicit ChannelTiles(const Job& job) : job_(job), rows_(3, job.geometry.groups) {}

  void convolve(const Tile& tile) {
    const ConvGeometry& geometry = job_.geometry;
    const std::size_t count = geometry.groups;
    float* sums = rows_[0];
    const float* zeros = rows_[1];
    for (std::size_t pixel = tile.pixel; pixel < tile.pixel + tile.pixels; ++pixel) {
      std::fill_n(sums, count, 0.0F);
      for (std::size_t tap = 0; tap < geometry.taps(); ++tap) {
        const auto place = tap_place(geometry, tile.image, 0, pixel, tap);
        multiply_lanes(place ? load_block(*job_.tensors[0], *place, count, rows_[2]) : zeros,
                       job_.filters.weights[tap], count, job_.in_half, sums);
      }
      activate_sums(job_.filters.bias.data(), 1, geometry.activation, count, sums);
      store_block(sums, count, *job_.tensors[2], geometry.output_place(tile.image, 0, pixel));
    }
  }

 private:
  const Job& job_;
  Panel<float> rows_;
};

template <typename Tiles>
void convolve_tiles(const Job& job, std::size_t groups, ThreadPool& pool) {
  const std::size_t pixels = job.geometry.pixels();
  const std::size_t tiles = ceil_div(pixels, job.tile_pixels);
  const std::size_t work = job.tile_pixels * job.geometry.filters * job.geometry.terms();
  pool.for_each_with(
      job.geometry.images * groups * tiles, 1 + 8 * task_size / (work + 1),
      [&] { return Tiles(job); },
      [&](Tiles& own, std::size_t index) {
        const std::size_t pixel = index % tiles * job.tile_pixels;
        own.convolve({index / tiles / groups, index / tiles % groups, pixel,
                      std::min(job.tile_pixels, pixels - pixel)});
      });
}

}  // namespace

HostCall implicit_conv_call(const ConvGeometry& geometry, DType arithmetic) {
  return [geometry, in_half = arithmetic == DType::f16](Tensors tensors, ThreadPool& pool) {
    if (geometry.output.count() == 0) return;
    const Filters filters(geometry, tensors, geometry.channels_last);
    // Even tiles. Those of few terms fit the first-level cache, and the others the second.
    const std::size_t most = geometry.channels_last ? 96 : geometry.terms() <= 12 ? 640 : 224;
    const std::size_t even = ceil_div(geometry.pixels(), ceil_div(geometry.pixels(), most));
    const Job job{geometry, tensors, filters, in_half,
                  round_up(even, geometry.channels_last ? panel_block_rows : panel_strip)};
    if (!geometry.channels_last) return convolve_tiles<PlaneTiles>(job, geometry.groups, pool);
    geometry.is_depthwise() ? convolve_tiles<ChannelTiles>(job, 1, pool)
                            : convolve_tiles<PixelTiles>(job, geometry.groups, pool);
  };
}

}  // namespace vkdrift
