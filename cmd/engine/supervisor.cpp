#include "cmd/engine/supervisor.hpp"

#include "cmd/config/loader.hpp"
#include "cmd/engine/protocol.hpp"
#include "cmd/results/json.hpp"
#include "kernels/own/shader_files.hpp"

namespace vkdrift {

namespace {

/// For opening a device, timing its copy and closing it.
constexpr double setup_timeout_seconds = 120;

}  // namespace

Supervisor::Supervisor(const std::vector<Trial>& trials, WorkerOptions options)
    : options_(std::move(options)) {
  for (const Trial& trial : trials) {
    backends_.insert(trial.backend);
    case_keys_.emplace(trial.source, case_keys_.size() + 1);
  }
  devices_ = start();
}

std::vector<DeviceRecord> Supervisor::start() {
  worker_ = std::make_unique<Connection>();
  const Message argument{{"backends", backends_}, {"options", options_}};
  return results_from_json(ask({{"job", "open"}, {"argument", argument}}, setup_timeout_seconds))
      .origins[0]
      .devices;
}

Message Supervisor::ask(const Message& request, double timeout_seconds) {
  // Whatever is thrown takes the worker with it.
  std::unique_ptr<Connection> worker = std::move(worker_);
  Message reply;
  try {
    reply = Message::from_cbor(worker->process.call(encode(request), timeout_seconds));
  } catch (const ChildTimedOut&) {
    seconds_timed_out_ += timeout_seconds;
    throw;
  }
  if (reply.contains("bad_usage")) throw UsageError(reply["bad_usage"].get<std::string>());
  if (reply.contains("failure")) throw std::runtime_error(reply["failure"].get<std::string>());
  worker_ = std::move(worker);
  return std::move(reply["result"]);
}

Message Supervisor::call(const std::string& job, const Trial& trial, const Message& argument,
                         double timeout_seconds) {
  return ask({{"job", job}, {"argument", argument}, {"trial", describe(trial)}}, timeout_seconds);
}

std::array<Timing, 2> Supervisor::time_pair(const Trial& one, const Trial& other, std::size_t batch,
                                            double timeout_seconds) {
  const Message request{{"job", "pair"},
                        {"trial", describe(one)},
                        {"argument", {{"rival", describe(other)}, {"batch", batch}}}};
  return ask(request, timeout_seconds);
}

Message Supervisor::describe(const Trial& trial) {
  if (!worker_) start();
  Message request{{"backend", trial.backend},
                  {"seed", trial.seed},
                  {"emulation", trial.emulation},
                  {"standard", trial.standard}};
  if (const Case* source = trial.source) {
    const std::size_t key = case_keys_.contains(source) ? case_keys_[source] : 0;
    request.update({{"case", key},
                    {"id", trial.id},
                    {"variant", trial.variant->name},
                    {"precision", trial.precision.name},
                    {"params", trial.params}});
    // The worker reads no config and no shader: a file may have changed, and a pipe is empty by
    // now.
    if (key == 0 || worker_->cases.insert(key).second)
      request.update({{"excerpt", excerpt_of(*source)},
                      {"config", source->config},
                      {"suite", source->suite},
                      {"known_failures", source->known_failures}});
    if (worker_->shaders.insert(source->shaders).second)
      request["shaders"] = source->shaders->contents();
  }
  return request;
}

const DeviceRecord& Supervisor::device_of(BackendKind backend) const {
  return devices_.at(std::distance(backends_.begin(), backends_.find(backend)));
}

std::optional<double> Supervisor::copy_bandwidth(std::size_t device) {
  const Trial trial{.backend = *std::next(backends_.begin(), static_cast<std::ptrdiff_t>(device))};
  return call("bandwidth", trial, {}, setup_timeout_seconds).get<std::optional<double>>();
}

Row Supervisor::evaluate(const Trial& trial, const Effort& effort, double timeout_seconds,
                         std::size_t number) {
  Row row = blank_row(trial, device_of(trial.backend).name);
  try {
    Message argument{{"effort", effort}, {"number", number}};
    if (trial.old_capture != nullptr) argument["old_capture"] = describe(*trial.old_capture);
    const Message reply = call("evaluate", trial, argument, timeout_seconds);
    row = results_from_json(reply["stored"]).rows.at(0);
    reply["findings"].get_to(row.findings);
  } catch (const std::exception& error) {
    row.reason = error.what();
  }
  // A lost device stays lost.
  if (row.status == Status::error) restart();
  return row;
}

bool Supervisor::finish() { return !worker_ || worker_->process.finish(setup_timeout_seconds); }

}  // namespace vkdrift
