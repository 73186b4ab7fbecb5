#pragma once

#include <functional>
#include <set>

#include "cmd/config/parse_case.hpp"
#include "kernels/own/description.hpp"

// The parsers of a case's parts, which call each other. Each group has its own source file.

namespace vkdrift {

/// A name for a row's id.
std::string parse_name(const Node& node);
DType parse_dtype(const Node& node);
/// Of a tensor that a kernel writes.
DType parse_written_dtype(const Node& node);
/// One value that the dtype can hold. A float may also be a string: "nan", "-inf", "0x1.8p-3".
double parse_element(const Node& node, DType dtype);
double parse_finite(const Node& node, DType dtype);
RandomSpec parse_random(const Node& node, DType dtype, std::string_view tensor_name);

Shape parse_shape(const Node& node);
/// An object's `dtype` and `shape`.
TensorType parse_tensor_type(const Node& node);
/// The name gives a random tensor its default seed, so that two inputs without one still differ.
TensorSource parse_tensor(const Node& node, std::string_view name, UserFiles& files);

/// Sets the problem's attributes. `holder` is blamed for one that is missing.
void parse_attrs(const std::optional<Node>& attrs, const Node& holder, const Op& op,
                 Problem& problem);
using SourceOfInput = std::function<const TensorSource&(const std::string& input)>;
/// Completes the problem of a case or a step with its output, and checks the inputs whose values
/// matter. `node` is the case or the step.
void complete_problem(const Node& node, const Op& op, const SourceOfInput& source_of,
                      const CaseContext& context, Problem& problem);

/// The case's `output`, for an op of the catalog or a chain.
void parse_output_format(const Node& node, Output& output);
/// A case's `expected`, for each output. Without a problem it is only checked by itself.
void parse_expected(const Node& node, bool has_problem, UserFiles& files, Case& target);
/// The outputs of a user's op: as given, or else like `expected`.
std::vector<Output> parse_own_outputs(const Node& node, const std::shared_ptr<const Scope>& scope,
                                      UserFiles& files);

/// Gives a case with `steps` its chain, op, inputs and problem.
void parse_steps(const Node& node, const CaseContext& context, Case& target);

/// The op of a case that names none of the catalog's: its inputs and attributes are the case's.
std::shared_ptr<const Op> parse_own_op(const Node& node, const std::optional<Node>& attrs,
                                       const Params& sweep, UserFiles& files);
/// The only one that an op of the catalog or a chain takes.
bool is_exact_reference(const Node& node);
/// Finds the `reference` among the case's variants.
void parse_reference(const Node& node, Case& target);

/// A case's `captured`, once it has its variants and its reference.
Captured parse_captured(const Node& node, const Case& source, UserFiles& files);
std::string omission_words(const std::string& name, std::size_t count, const std::string& cause);
/// A config's `not_captured`, as sentences.
std::vector<std::string> parse_omissions(const Node& node);

Expression parse_expression(const Node& node);
/// Nested lists are flattened.
Expressions parse_expressions(const Node& node);
std::map<std::string, Expression> parse_named_expressions(const Node& node);
/// Whether an entry of `variants` brings shaders of its own.
bool is_own_variant(const Node& entry);
/// All of such an entry but its parameters.
OwnDescription parse_own_variant(const Node& entry, const Case& source, const UserFiles& files);

/// Adds a `variants` list to a case that has its problem, with the sweeps expanded.
void parse_variants(const Node& node, const CaseContext& context, Case& target);
/// The names of the variants in this case or these defaults that bring their own shaders.
void add_own_variant_names(const Node& holder, std::set<std::string>& names);

using ValueParser = std::function<ParamValue(const std::string& name, const Node& value)>;
/// Every combination of the values of `node`'s members, each of which is one or a list.
std::vector<Params> parse_sweep(const Node& node, const Node::Members& members,
                                const ValueParser& parse_value);
/// Refuses a key that an expression could not name.
void check_identifier(const std::string& name, const Node& value);

Behaviours parse_behaviours(const Node& node);
/// By precision name. One object for all precisions appears under each name.
decltype(Case::tolerances) parse_tolerances(const Node& node);
/// An entry may name only one of `variants`.
std::vector<KnownFailure> parse_known_failures(const Node& node, const Names& variants);

}  // namespace vkdrift
