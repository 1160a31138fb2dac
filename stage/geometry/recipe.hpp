#pragma once

#include <string>
#include <vector>

namespace oscar {

/// One named step of a recipe, with its arguments.
struct Operation {
    std::string name;
    std::vector<double> numbers;
    std::vector<std::string> words;

    bool operator==(const Operation&) const = default;
    void fields(auto& visit) { visit(name, numbers, words); }
};

/// How to make a geometry. It is small, so every shot holds its own; the numbers are worked out only when
/// a picture has to be drawn.
struct Recipe {
    Operation source;  ///< A shape and its sizes (see shapes.hpp), or the name of the format of `file`.
    std::string file;
    double time = 0;                    ///< In the file's own unit.
    bool blends_steps = true;           ///< Between two steps. Otherwise the earlier one holds.
    std::vector<Operation> operations;  ///< See operations.hpp.

    void fields(auto& visit) { visit(source, file, time, blends_steps, operations); }
};

}  // namespace oscar
