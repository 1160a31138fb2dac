#pragma once

// A field, or a formula of fields, as a recipe carries it. compile_quantity (classes/formula/) makes one from
// text, and evaluate_quantity (geometry/fields/) works it out for a step.

#include <algorithm>

#include "stage/formula.hpp"

namespace oscar {

struct Quantity {
    enum class Source : std::uint8_t { field, x, y, z, id, time };
    struct Input {
        Source source = Source::field;
        std::string name;
        std::uint32_t width = 1;
        double factor = 1;  ///< Multiplies the values.

        bool operator==(const Input&) const = default;
        void fields(auto& visit) { visit(source, name, width, factor); }
    };

    std::string text;  ///< As the script has it. Two quantities are blended only if it is the same.
    std::vector<Input> inputs;
    bool prefers_cells = false;  ///< Where a name is both on cells and on points.
    Formula formula;
    /// A number for each component. With none, the quantity is its one input as it stands, even if that holds
    /// categories.
    std::vector<Formula::Index> results;

    bool reads_time() const {
        return std::any_of(inputs.begin(), inputs.end(),
                           [](const Input& input) { return input.source == Source::time; });
    }

    bool operator==(const Quantity&) const = default;
    void fields(auto& visit) { visit(text, inputs, prefers_cells, formula, results); }
};

}  // namespace oscar
