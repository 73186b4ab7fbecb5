#pragma once

#include <filesystem>

#include "cmd/capture/record.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/own/shader_files.hpp"

namespace vkdrift::capture {

using Json = nlohmann::ordered_json;

class CaseWriter {
 public:
  explicit CaseWriter(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// One that is known to load. Throws with the cause if there is none.
  Json case_of(const Record& record, std::size_t count);

 private:
  std::filesystem::path folder_;
  std::shared_ptr<ShaderFiles> shaders_ = std::make_shared<ShaderFiles>();
  ThreadPool pool_{1};
};

}  // namespace vkdrift::capture
