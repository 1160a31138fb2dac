#include "classes/constraints/problem.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/interpreter.hpp"
#include "director/references.hpp"

namespace oscar::classes {

int Problem::index_of(const Variable& variable) const {
    const auto found = indices_.find(&variable);
    if (found != indices_.end()) return found->second;
    throw Error(variable.description() + " has no domain in this solver")
        .hint("first send `domain: (variable, values)`");
}

std::vector<int> Problem::indices_of(const Value& variables, const char* selector) const {
    std::vector<int> indices;
    for_each_inside(variables, [&](const Value& item) {
        indices.push_back(index_of(*from_value<Variable*>(item, selector)));
    });
    if (indices.empty()) throw wrong_type(selector, "one variable at least", variables);
    return indices;
}

int Problem::code_in_domain(int variable, const Value& value) const {
    // Numbers match within rounding, so that 0.3 is found in `range(0, 1, 0.1)`.
    for (const int code :
         value.is_number() && !codes_.contains(value) ? domains_[variable] : std::vector<int>()) {
        if (values_[code].is_number() &&
            std::abs(values_[code].number() - value.number()) <= 1e-12 * std::abs(value.number()))
            return code;
    }
    const auto found = codes_.find(value);
    return found != codes_.end() && std::ranges::binary_search(domains_[variable], found->second)
               ? found->second
               : -1;
}

void Problem::set_domain(Variable& variable, const Value& values) {
    variable.check_writable();
    std::vector<int> domain;
    for (const Value& item : items_of(values, "the values of `domain:`")) {
        const Value value = variable.normalised(item, variable.description());
        const auto [entry, is_new] = codes_.try_emplace(value, static_cast<int>(values_.size()));
        if (is_new) values_.push_back(value);
        domain.push_back(entry->second);
        if (item.is(Type::text) && !value.is(Type::text)) color_names_.try_emplace(entry->second, item);
    }
    if (domain.empty()) throw Error("a domain needs one value at least");
    std::ranges::sort(domain);
    domain.erase(std::unique(domain.begin(), domain.end()), domain.end());
    const auto [entry, is_new] = indices_.try_emplace(&variable, static_cast<int>(variables_.size()));
    if (is_new) {
        variables_.push_back(&variable);
        domains_.emplace_back();
    }
    domains_[entry->second] = std::move(domain);
}

void Problem::add_different(const Value& variables) {
    all_different_.push_back(indices_of(variables, "`different:`"));
}

void Problem::add_sum(const Value& statement) {
    const auto* list = resolved(statement).as<List>();
    const std::size_t count = list != nullptr ? list->items.size() : 0;
    if (count < 2 || count > 4)
        throw wrong_type(
            "`sum:`",
            "(variables, total), (variables, comparison, total) or (variables, weights, comparison, total)",
            statement);
    const std::span<const Value> items = list->items;
    const Variable* total = Convert<Variable*>::from(items.back()).value_or(nullptr);
    Sum sum{.variables = indices_of(items[0], "`sum:`"),
            .comparison = IntegerProblem::Comparison::equal,
            .total = total != nullptr ? 0 : from_value<double>(items.back(), "the total of `sum:`"),
            .span = Director::current().current_span()};
    sum.weights = count == 4 ? from_value<std::vector<double>>(items[1], "the weights of `sum:`")
                             : std::vector<double>(sum.variables.size(), 1);
    if (sum.weights.size() != sum.variables.size())
        throw Error(fmt::format("`sum:` has {} and {}", counted(sum.variables.size(), "variable"),
                                counted(sum.weights.size(), "weight")));
    if (total != nullptr) {
        sum.variables.push_back(index_of(*total));
        sum.weights.push_back(-1);
    }
    if (count > 2) {
        const std::vector<std::string> signs{"==", "!=", "<", "<=", ">", ">="};
        const auto sign = find_choice(items[count - 2], signs);
        if (!sign) throw wrong_type("the comparison of `sum:`", list_choices(signs), items[count - 2]);
        sum.comparison = static_cast<IntegerProblem::Comparison>(*sign);
    }
    to_integer_sum(sum);  // for its errors
    sums_.push_back(std::move(sum));
}

void Problem::add_relation(const Value& variables, const Value& block) {
    Relation relation{indices_of(variables, "`require:`"), resolved(block).as<Block>()};
    if (relation.block == nullptr || relation.block->code == nullptr)
        throw wrong_type("`require:`", "a block", block);
    if (relation.block->code->parameters != relation.variables.size()) {
        throw Error(fmt::format("the block of `require:` takes {}, but there are {}",
                                counted(relation.block->code->parameters, "argument"),
                                counted(relation.variables.size(), "variable")));
    }
    relations_.push_back(std::move(relation));
}

IntegerProblem::Sum Problem::to_integer_sum(const Sum& sum) const {
    constexpr double max_magnitude = 2e9;
    constexpr int max_decimals = 6;
    for (int decimals = 0; decimals <= max_decimals; ++decimals) {
        bool fits = true;
        const auto scaled = [&](double number) {
            const double exact = number * std::pow(10, decimals);
            fits = fits && std::abs(exact) < max_magnitude &&
                   std::abs(exact - std::round(exact)) <= 1e-13 * std::abs(exact);
            return fits ? static_cast<int>(std::lround(exact)) : 0;
        };
        IntegerProblem::Sum whole{sum.variables, {}, sum.comparison, scaled(sum.total)};
        for (std::size_t i = 0; i < sum.variables.size(); ++i) {
            const std::vector<int>& domain = domains_[sum.variables[i]];
            std::vector<int>& terms = whole.terms.emplace_back(domain.back() + 1);
            for (const int code : domain) {
                if (!values_[code].is_number())
                    throw Error(variables_[sum.variables[i]]->description() +
                                " cannot be in a sum, since it may be " + describe(values_[code]))
                        .at(sum.span);
                terms[code] = scaled(sum.weights[i] * values_[code].number());
            }
        }
        if (fits) return whole;
    }
    throw Error("the terms of a sum may have nine digits at most, of which six are decimals")
        .at(sum.span)
        .hint("`require:` takes any numbers");
}

IntegerProblem::Relation Problem::to_integer_relation(Director& director, const Relation& relation) const {
    std::vector<int> variables;
    std::vector<std::size_t> positions;
    for (const int variable : relation.variables) {
        positions.push_back(std::ranges::find(variables, variable) - variables.begin());
        if (positions.back() == variables.size()) variables.push_back(variable);
    }
    return {variables,
            [this, &director, positions, block = relation.block,
             arguments = std::vector<Value>(positions.size())](std::span<const int> codes) mutable {
                for (std::size_t i = 0; i < positions.size(); ++i) {
                    const auto name = color_names_.find(codes[positions[i]]);
                    arguments[i] = name != color_names_.end() ? name->second : values_[codes[positions[i]]];
                }
                const Value answer = director.interpreter().call(*block, block->self, arguments);
                if (answer.is(Type::boolean)) return answer.truth();
                throw Error("the block of `require:` must give true or false, not " + describe(answer))
                    .at(SourceSpan{block->code->source, block->code->text});
            }};
}

IntegerProblem Problem::to_integer_problem(Director& director) const {
    IntegerProblem made{.domains = domains_,
                        .preferred_values = std::vector<int>(domains_.size(), -1),
                        .all_different = all_different_};
    for (std::size_t i = 0; i < variables_.size(); ++i) {
        std::erase_if(made.domains[i], [&](int code) { return !variables_[i]->is_in_range(values_[code]); });
        if (made.domains[i].empty())
            throw Error("no value in the domain of " + variables_[i]->description() +
                        " is within its `range`");
    }
    for (const Sum& sum : sums_) made.sums.push_back(to_integer_sum(sum));
    for (const Relation& relation : relations_)
        made.relations.push_back(to_integer_relation(director, relation));
    return made;
}

void Problem::trace(Tracer& tracer) const {
    tracer.mark(variables_);
    tracer.mark(values_);
    for (const auto& [code, name] : color_names_) tracer.mark(name);
    for (const Relation& relation : relations_) tracer.mark(relation.block);
}

}  // namespace oscar::classes
