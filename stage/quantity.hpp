#pragma once

// A field, or a formula of fields, as a recipe carries it. compile_quantity (classes/formula/) makes one from
// text, and evaluate_quantity (geometry/fields/) works it out for a step.

#include <algorithm>

#include "stage/formula.hpp"

namespace oscar::inline stage {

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

    std::string text;  ///< The source text. Two quantities are blended only if their texts match.
    std::vector<Input> inputs;
    bool prefers_cells = false;  ///< Chooses between a cell field and a point field of the same name.
    Formula formula;
    /// The formula's value for each component. If empty, the quantity is its one input unchanged, even if
    /// that is categorical.
    std::vector<Formula::Index> results;

    bool reads_time() const {
        return std::any_of(inputs.begin(), inputs.end(),
                           [](const Input& input) { return input.source == Source::time; });
    }

    bool operator==(const Quantity&) const = default;
    void fields(auto& visit) { visit(text, inputs, prefers_cells, formula, results); }
};

}  // namespace oscar::inline stage
