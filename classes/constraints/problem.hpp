#pragma once

// The constraints that a script has given a SOLVER, with variables and values numbered for the search.

#include <map>
#include <unordered_map>

#include "classes/constraints/integer_problem.hpp"
#include "classes/data/variable.hpp"
#include "director/values/value_hash.hpp"

namespace oscar::classes {

class Problem {
public:
    void set_domain(Variable& variable, const Value& values);
    void add_different(const Value& variables);
    /// Takes (variables, total), (variables, comparison, total) or (variables, weights, comparison, total).
    void add_sum(const Value& statement);
    void add_relation(const Value& variables, const Value& block);

    /// The result has no preferred values, and its relations call back into this object.
    IntegerProblem to_integer_problem(Director& director) const;
    const std::vector<Variable*>& variables() const { return variables_; }
    /// The variable's index. Throws if it has no domain.
    int index_of(const Variable& variable) const;
    const Value& value(int code) const { return values_[code]; }
    /// The value's code, or -1 if it is not in the variable's domain.
    int code_in_domain(int variable, const Value& value) const;
    void trace(Tracer& tracer) const;

private:
    struct Sum {
        std::vector<int> variables;
        std::vector<double> weights;
        IntegerProblem::Comparison comparison;
        double total;
        SourceSpan span;
    };
    struct Relation {
        std::vector<int> variables;
        Block* block;
    };

    std::vector<int> indices_of(const Value& variables, const char* selector) const;
    IntegerProblem::Sum to_integer_sum(const Sum& sum) const;
    IntegerProblem::Relation to_integer_relation(Director& director, const Relation& relation) const;

    std::vector<Variable*> variables_;
    std::unordered_map<const Variable*, int> indices_;
    std::vector<std::vector<int>> domains_;
    std::vector<Value> values_;
    std::map<int, Value> color_names_;  ///< By code: colours as the script spelt them.
    std::unordered_map<Value, int, ValueHash> codes_;
    std::vector<std::vector<int>> all_different_;
    std::vector<Sum> sums_;
    std::vector<Relation> relations_;
};

}  // namespace oscar::classes
