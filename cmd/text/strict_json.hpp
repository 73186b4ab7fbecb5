#pragma once

#include <string>

namespace vkdrift {

/// A file's bytes as strict JSON in UTF-8, with everything on the line where it was. Takes a
/// byte-order mark, UTF-16, comments, trailing commas, and Python's NaN and Infinity, which become
/// the strings "nan" and "inf". Other faults are left for the parser. Throws BadInput.
std::string strict_json(std::string bytes);

}  // namespace vkdrift
