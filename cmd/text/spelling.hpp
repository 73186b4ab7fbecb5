#pragma once

#include <string>
#include <string_view>

namespace vkdrift {

/// In lower case, and without the spaces, hyphens and underscores between words.
std::string folded(std::string_view name);

/// Whether `given` is `name`: when folded, or as NumPy, TensorFlow, PyTorch or ONNX call it.
bool spells(std::string_view given, std::string_view name);

}  // namespace vkdrift
