#pragma once

#include <string>

#include "cmd/results/results.hpp"

// Results made up for tests of the gate and the reports.

namespace vkdrift::test {

/// A row that passes on "gpu", with 8 rounds of 4 samples within 0.1% of `ns`.
Row made_up_row(const std::string& case_name, const std::string& variant, double ns,
                double calibration_ns = 1000);

/// With a discrete device for each name that the rows have.
Results results_with(std::vector<Row> rows);

}  // namespace vkdrift::test
