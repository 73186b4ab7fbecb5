#pragma once

#include "kernels/plan/behaviours.hpp"
#include "kernels/shader/editor.hpp"

namespace vkdrift {

// Rounding spelled out in integer instructions, which no compiler takes for a no-op. Each takes and
// gives an f32 scalar or vector of `lanes`.

/// As emulated_half.
SpirvEditor::Id emit_half_rounding(SpirvEditor& editor, SpirvEditor::Id value, std::uint32_t lanes,
                                   Behaviours behaviours);
SpirvEditor::Id emit_f32_flush(SpirvEditor& editor, SpirvEditor::Id value, std::uint32_t lanes);
/// The f32 `sum` of two halves, one step nearer to zero where it swallowed a term of the other
/// sign. It then truncates to the same half as the exact sum.
SpirvEditor::Id emit_sum_toward_zero(SpirvEditor& editor, SpirvEditor::Id sum,
                                     std::array<SpirvEditor::Id, 2> terms, std::uint32_t lanes);

}  // namespace vkdrift
