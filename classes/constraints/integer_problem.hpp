#pragma once

// A finite-domain constraint problem in integers, and the interface to its search. It keeps Gecode out of the
// other files.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace oscar::classes {

/// Variables are numbered from 0, and so are all their values.
struct IntegerProblem {
    enum class Comparison : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

    struct Sum {
        std::vector<int> variables;
        std::vector<std::vector<int>> terms;  ///< For each variable: what each value adds.
        Comparison comparison;
        int total;
    };
    /// A predicate over distinct variables.
    struct Relation {
        std::vector<int> variables;
        std::function<bool(std::span<const int> values)> holds;
    };

    std::vector<std::vector<int>> domains;
    std::vector<int> preferred_values;  ///< The value of each variable that is tried first, or -1.
    std::vector<std::vector<int>> all_different;
    std::vector<Sum> sums;
    std::vector<Relation> relations;
    /// Called often during a search, which it may end by throwing.
    std::function<void()> check;
};

class SolutionIterator {
public:
    virtual ~SolutionIterator() = default;
    /// The next solution, with a value for each variable. Nothing once there are no more.
    virtual std::optional<std::vector<int>> next() = 0;
};

/// Starts a search. It is defined in the "solver" library, which is loaded on demand.
std::unique_ptr<SolutionIterator> search_solutions(IntegerProblem problem);

}  // namespace oscar::classes
