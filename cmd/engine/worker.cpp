#include "cmd/engine/worker.hpp"

#include <cstring>
#include <system_error>
#include "cmd/engine/backends.hpp"
#include "cmd/engine/bandwidth.hpp"
#include "cmd/results/json.hpp"

namespace vkdrift {

namespace {

class Worker {
 public:
  Worker(const std::vector<Trial>& trials, const WorkerOptions& options,
         std::vector<std::string>& validation_messages)
      : trials_(trials), options_(options), validation_messages_(validation_messages) {}

  std::string answer(const WorkerRequest& request) {
    const auto reply = [](ReplyKind kind, const std::string& text) {
      return static_cast<char>(kind) + text;
    };
    try {
      Results results;
      if (request.kind == WorkerRequest::Kind::open) results.origins[0].devices = open();
      if (request.kind == WorkerRequest::Kind::bandwidth)
        results.origins[0].devices = {with_bandwidth(request.index)};
      if (request.kind == WorkerRequest::Kind::evaluate)
        results.rows = {evaluate(request.index, request.effort)};
      return reply(ReplyKind::results, results_to_json(results));
    } catch (const NoSuchDevice& error) {
      return reply(ReplyKind::bad_usage, error.what());
    } catch (const std::exception& error) {
      return reply(ReplyKind::failure, error.what());
    }
  }

 private:
  std::vector<DeviceRecord> open() {
    VulkanOptions vulkan{.device = options_.vulkan.device};
    if (options_.vulkan.on_validation_message) {
      vulkan.on_validation_message =
          [&messages = validation_messages_, &show = options_.vulkan.on_validation_message](
              const std::string& message) { show(messages.emplace_back(message)); };
    }
    backends_ = open_backends(trials_, vulkan, pool_);
    std::vector<DeviceRecord> devices;
    for (const auto& entry : backends_) devices.push_back(record_of(*entry.second));
    return devices;
  }

  DeviceRecord with_bandwidth(std::size_t device) {
    Backend& backend = *std::next(backends_.begin(), static_cast<std::ptrdiff_t>(device))->second;
    DeviceRecord record = record_of(backend);
    record.copy_gb_per_s = measure_copy_bandwidth(backend, evaluator_.timer_for(backend), pool_);
    return record;
  }

  Row evaluate(std::size_t index, const Effort& effort) {
    const Trial& trial = trials_.at(index);
    const std::size_t messages_before = validation_messages_.size();
    Evaluation evaluation = evaluator_.evaluate(trial, *backends_.at(trial.backend), effort);
    Row& row = evaluation.row;
    const auto fail = [&](std::string reason) {
      row.status = Status::error;
      row.reason = std::move(reason);
    };
    if (validation_messages_.size() > messages_before) fail(validation_messages_[messages_before]);
    try {
      if (options_.outputs && evaluation.output)
        row.output_file = options_.outputs->save(index + 1, *evaluation.output);
    } catch (const std::system_error& error) {
      fail(error.what());
    }
    return std::move(row);
  }

  const std::vector<Trial>& trials_;
  const WorkerOptions& options_;
  std::vector<std::string>& validation_messages_;
  ThreadPool pool_;

  Backends backends_;
  Evaluator evaluator_{pool_, options_.cache};
};

}  // namespace

int serve_requests(const Parent& parent, const std::vector<Trial>& trials,
                   const WorkerOptions& options) {
  // They outlive the worker, since leaks are reported only as the device closes.
  std::vector<std::string> validation_messages;
  {
    Worker worker(trials, options, validation_messages);
    while (const std::optional<std::string> bytes = parent.next_request()) {
      WorkerRequest request;
      std::memcpy(&request, bytes->data(), sizeof(request));
      parent.reply(worker.answer(request));
    }
  }
  return validation_messages.empty() ? 0 : 1;
}

}  // namespace vkdrift
