#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar {

/// One named step of a recipe, with its arguments.
struct Operation {
    std::string name;
    std::vector<double> numbers;
    std::vector<std::string> words;

    bool operator==(const Operation&) const = default;
    void fields(auto& visit) { visit(name, numbers, words); }
};

/// Where a run's steps are.
struct DataName {
    std::vector<std::string> files;  ///< Each may be a pattern. A stream has one, for messages.
    std::uint64_t stream = 0;        ///< From DataLibrary::add_stream.

    bool is_empty() const { return files.empty(); }
    auto operator<=>(const DataName&) const = default;
    void fields(auto& visit) { visit(files, stream); }
};

/// What is done to each step that a recipe uses, before they are blended.
struct Preparation {
    std::vector<std::string> wanted_fields;
    DataName topology;  ///< Its first step names the particles.
    std::vector<Operation> operations;
    // The steps that those operations may look back at: see Precedents.
    std::uint64_t first_step = 0;
    std::uint64_t reference_step = 0;
    DataName reference;  ///< Unless it is the run itself.

    void fields(auto& visit) {
        visit(wanted_fields, topology, operations, first_step, reference_step, reference);
    }
};

struct Operand;

/// How to make a geometry. It is small, so every shot holds its own; the numbers are worked out only when
/// a picture has to be drawn.
struct Recipe {
    Operation source;  ///< A shape and its sizes (see shapes.hpp), or the name of the format of `data`.
    DataName data;
    Preparation preparation;
    double time = 0;                    ///< In the data's own unit.
    bool blends_steps = true;           ///< Between two steps. Otherwise the earlier one holds.
    std::uint32_t smoothing = 0;        ///< Steps are averaged with so many on either side.
    std::vector<Operation> operations;  ///< See operations.hpp.

    std::vector<Operand> operands;  ///< Of a compound shape, which `source` then names.

    void fields(auto& visit) {
        visit(source, data, preparation, time, blends_steps, smoothing, operations, operands);
    }
};

struct Operand {
    Recipe recipe;
    Mat4 placement{1};
    std::optional<Vec3> color;  ///< sRGB.

    void fields(auto& visit) { visit(recipe, placement, color); }
};

}  // namespace oscar
