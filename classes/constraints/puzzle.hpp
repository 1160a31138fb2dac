#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace oscar {

/// A finite-domain problem in whole numbers. Variables are numbered from 0, and so are all their values.
struct Puzzle {
    enum class Comparison : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

    struct Sum {
        std::vector<int> variables;
        std::vector<std::vector<int>> terms;  ///< For each variable: what each value adds.
        Comparison comparison;
        int total;
    };
    /// No variable is in it twice.
    struct Relation {
        std::vector<int> variables;
        std::function<bool(std::span<const int> values)> holds;
    };

    std::vector<std::vector<int>> domains;
    std::vector<int> favourites;  ///< The value of each variable that is tried first, or -1.
    std::vector<std::vector<int>> all_different;
    std::vector<Sum> sums;
    std::vector<Relation> relations;
    /// Called often during a search, which it may end by throwing.
    std::function<void()> check;
};

class PuzzleSearch {
public:
    virtual ~PuzzleSearch() = default;
    /// The value of each variable. Nothing once there are no more solutions.
    virtual std::optional<std::vector<int>> next() = 0;
};

/// In the late library "solver".
std::unique_ptr<PuzzleSearch> search_puzzle(Puzzle puzzle);

}  // namespace oscar
