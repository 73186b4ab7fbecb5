#include "cmd/engine/worker.hpp"

#include <iostream>
#include <system_error>
#include "cmd/config/loader.hpp"
#include "cmd/engine/protocol.hpp"
#include "cmd/report/console.hpp"
#include "cmd/results/json.hpp"
#include "cmd/results/output_folder.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/own/shader_files.hpp"
#include "kernels/vulkan/backend.hpp"

namespace vkdrift {

namespace {

class Worker {
 public:
  Worker(const Jobs& jobs, std::vector<std::string>& validation_messages)
      : jobs_(jobs), validation_messages_(validation_messages) {}

  Message answer(const Message& request) {
    try {
      return {{"result", perform(request)}};
    } catch (const NoSuchDevice& error) {
      return {{"bad_usage", error.what()}};
    } catch (const UsageError& error) {
      return {{"bad_usage", error.what()}};
    } catch (const std::bad_alloc&) {
      return {{"failure", "the host is out of memory"}};
    } catch (const std::exception& error) {
      return {{"failure", error.what()}};
    }
  }

 private:
  Message perform(const Message& request) {
    const std::string job = request.at("job");
    const Message& argument = request.at("argument");
    if (job == "open") return open(argument.at("backends"), argument.at("options"));
    // In the order in which they were described, since only the first brings a case along.
    const Trial old =
        argument.contains("old_capture") ? trial_in(argument["old_capture"]) : Trial();
    Trial trial = trial_in(request.at("trial"));
    if (old.source != nullptr) trial.old_capture = &old;
    Backend& backend = *backends_.at(trial.backend);
    if (job == "bandwidth")
      return measure_copy_bandwidth(backend, evaluator_->timer_for(backend), pool_);
    if (job == "pair")
      return evaluator_->time_pair({trial, trial_in(argument.at("rival"))}, backend,
                                   argument.at("batch"));
    if (job == "evaluate") {
      const Row row = evaluate(trial, argument.at("effort"), argument.at("number"));
      return {{"stored", results_to_json({.rows = {row}})}, {"findings", row.findings}};
    }
    return jobs_.at(job)(trial, backend, pool_, argument);
  }

  std::string open(const std::vector<BackendKind>& kinds, const WorkerOptions& options) {
    VulkanOptions vulkan{.device = options.device};
    if (options.validation_layers) {
      vulkan.on_validation_message = [&messages =
                                          validation_messages_](const std::string& message) {
        Progress(0).clear();
        std::cerr << "vkdrift: " << messages.emplace_back(message) << '\n';
      };
    }
    if (!options.outputs_folder.empty())
      outputs_.emplace(options.outputs_folder, options.results_file);
    evaluator_ = std::make_unique<Evaluator>(pool_, options.cache);
    Results results;
    for (const BackendKind kind : kinds) {
      if (kind == BackendKind::cpu) {
        backends_[kind] = open_cpu_backend(pool_);
      } else {
        backends_[kind] =
            options.interprets ? std::make_unique<Interpreter>(pool_) : open_vulkan_backend(vulkan);
      }
      const DeviceInfo& device = backends_[kind]->device();
      results.origins[0].devices.push_back({.backend = std::string(name_of(kind)),
                                            .name = device.name,
                                            .driver = device.driver,
                                            .api = device.api,
                                            .timer = device.timer,
                                            .type = device.type});
    }
    return results_to_json(results);
  }

  Trial trial_in(const Message& request) {
    Trial trial{.backend = request.at("backend"),
                .seed = request.at("seed"),
                .emulation = request.at("emulation"),
                .standard = request.at("standard")};
    if (!request.contains("case")) return trial;
    if (request.contains("shaders")) shaders_->merge(request["shaders"]);
    Case& source = cases_[request["case"]];
    if (request.contains("excerpt")) {
      source = parse_excerpt(request["excerpt"], request["config"], trial.seed, shaders_, pool_);
      source.config = request["config"];
      source.suite = request["suite"];
      request["known_failures"].get_to(source.known_failures);
    }
    trial.id = request["id"];
    trial.source = &source;
    trial.variant = source.find_variant(request["variant"].get<std::string>());
    trial.precision = *find_named(all_precisions, request["precision"].get<std::string>());
    request["params"].get_to(trial.params);
    return trial;
  }

  Row evaluate(const Trial& trial, const Effort& effort, std::size_t number) {
    const std::size_t messages_before = validation_messages_.size();
    // An evaluator's cache would take the next temporary case for this one.
    Backend& backend = *backends_.at(trial.backend);
    Evaluation evaluation = trial.source == &cases_[0]
                                ? Evaluator(pool_).evaluate(trial, backend, effort)
                                : evaluator_->evaluate(trial, backend, effort);
    Row& row = evaluation.row;
    if (validation_messages_.size() > messages_before)
      row.set_error(validation_messages_[messages_before]);
    try {
      for (std::size_t i = 0; outputs_ && number > 0 && i < evaluation.outputs.size(); ++i) {
        row.outputs[i].output_file = outputs_->save(number, i, evaluation.outputs[i]);
        row.output_file = row.worst_output().output_file;
      }
    } catch (const std::system_error& error) {
      row.set_error(error.what());
    }
    return std::move(row);
  }

  const Jobs& jobs_;
  std::vector<std::string>& validation_messages_;
  ThreadPool pool_;
  std::shared_ptr<ShaderFiles> shaders_ = std::make_shared<ShaderFiles>();
  std::map<std::size_t, Case> cases_;  ///< by the supervisor's key; 0 holds a temporary one
  std::map<BackendKind, std::unique_ptr<Backend>> backends_;
  std::optional<OutputFolder> outputs_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace

int serve_requests(const Parent& parent, const Jobs& jobs) {
  // They outlive the worker, since leaks are reported only as the device closes.
  std::vector<std::string> validation_messages;
  {
    Worker worker(jobs, validation_messages);
    while (const std::optional<std::string> request = parent.next_request())
      parent.reply(encode(worker.answer(Message::from_cbor(*request))));
  }
  return validation_messages.empty() ? 0 : 1;
}

}  // namespace vkdrift
