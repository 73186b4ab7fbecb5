#include "cmd/engine/supervisor.hpp"

#include "cmd/outcome.hpp"
#include "cmd/results/json.hpp"

namespace vkdrift {

namespace {

/// For all but rows: opening a device, the copy and closing.
constexpr double chore_seconds = 120;

}  // namespace

Supervisor::Supervisor(const std::vector<Trial>& trials, WorkerOptions options)
    : trials_(trials), options_(std::move(options)), devices_(start()) {}

std::vector<DeviceRecord> Supervisor::start() {
  worker_ = std::make_unique<ChildProcess>(
      [this](const Parent& parent) { return serve_requests(parent, trials_, options_); });
  return ask({.kind = WorkerRequest::Kind::open}, chore_seconds).origins[0].devices;
}

Results Supervisor::ask(const WorkerRequest& request, double timeout_seconds) {
  if (!worker_) start();
  // Whatever is thrown takes the worker with it.
  std::unique_ptr<ChildProcess> worker = std::move(worker_);
  const std::string reply =
      worker->call({reinterpret_cast<const char*>(&request), sizeof(request)}, timeout_seconds);
  const auto kind = static_cast<ReplyKind>(reply.at(0));
  if (kind == ReplyKind::bad_usage) throw UsageError(reply.substr(1));
  if (kind == ReplyKind::failure) throw std::runtime_error(reply.substr(1));
  worker_ = std::move(worker);
  return results_from_json(reply.substr(1));
}

std::optional<double> Supervisor::copy_bandwidth(std::size_t device) {
  return ask({.kind = WorkerRequest::Kind::bandwidth, .index = device}, chore_seconds)
      .origins[0]
      .devices.at(0)
      .copy_gb_per_s;
}

Row Supervisor::evaluate(std::size_t trial, const Effort& effort, double timeout_seconds) {
  const Trial& wanted = trials_.at(trial);
  const auto device = std::find_if(devices_.begin(), devices_.end(), [&](const DeviceRecord& one) {
    return one.backend == name_of(wanted.backend);
  });
  Row row = blank_row(wanted, device->name);
  try {
    row = ask({WorkerRequest::Kind::evaluate, trial, effort}, timeout_seconds).rows.at(0);

  } catch (const std::exception& error) {
    row.reason = error.what();
  }
  // A lost device stays lost.
  if (row.status == Status::error) worker_.reset();
  return row;
}

void Supervisor::restart() { worker_.reset(); }

bool Supervisor::finish() { return !worker_ || worker_->finish(chore_seconds); }

}  // namespace vkdrift
