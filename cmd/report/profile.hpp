#pragma once

#include <string>
#include "cmd/report/console.hpp"
#include "cmd/results/profile.hpp"

namespace vkdrift {

std::string render_profile(const Profile& profile, const Palette& palette);
/// Only where they differ, side by side.
std::string render_profile_differences(const Profile& one, const Profile& other,
                                       const Palette& palette);

}  // namespace vkdrift
