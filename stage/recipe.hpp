#pragma once

// A recipe says how to make a geometry: a source, and the operations that follow it. It is small, so every
// instance of every shot holds one, and `GeometryStore` works out the numbers only when they are needed.
//
// Each operation and each shape is a struct that is declared beside the code that applies it. See
// geometry/recipes/operation.hpp and geometry/recipes/shape_source.hpp.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/math.hpp"
#include "stage/boxed.hpp"

namespace oscar::geometry {
struct OperationType;
struct ShapeType;
}  // namespace oscar::geometry

namespace oscar::inline stage {

/// Transforms one geometry into another.
using Operation = Boxed<geometry::OperationType>;
/// A geometry that does not depend on time: a shape, a mesh of a model, or a mesh of a take.
using ShapeSource = Boxed<geometry::ShapeType>;

/// Says where a run's steps are.
struct DataName {
    std::vector<std::string> files;  ///< Each may be a pattern. A stream has one, for messages.
    std::uint64_t stream = 0;        ///< From DataLibrary::add_stream.

    bool is_empty() const { return files.empty(); }
    auto operator<=>(const DataName&) const = default;
    void fields(auto& visit) { visit(files, stream); }
};

/// What is done to each step that a recipe uses, before the steps are blended.
struct Preparation {
    std::vector<std::string> wanted_fields;
    DataName topology;  ///< Data whose first step gives the particles' names and bonds.
    std::vector<Operation> operations;
    // The other steps that those operations may read through their `OperationContext`.
    std::uint64_t first_step = 0;
    std::uint64_t reference_step = 0;
    DataName reference;  ///< Empty if the reference step is one of the run itself.

    void fields(auto& visit) {
        visit(wanted_fields, topology, operations, first_step, reference_step, reference);
    }
};

/// How the points of a run hang together, so that shapes keep their shape between steps.
struct Cohesion {
    enum class Bonds : std::uint8_t {
        none,
        as_prepared,
        of_first_step,  ///< They are found for the blend alone, once for the run.
        of_each_step,
    };

    Bonds bonds = Bonds::none;
    bool has_elements = false;      ///< With lengths in angstroms.
    double bond_length = 0;         ///< With 0, the elements decide.
    std::string displacement;       ///< A field that a warp will add to the points.
    bool reads_third_step = false;  ///< Whether the step before the two may tell how a rigid part moves.

    void fields(auto& visit) { visit(bonds, has_elements, bond_length, displacement, reads_third_step); }
};

/// The data of a simulation's run, at one time.
struct RunSource {
    std::string format;  ///< The name of the `Format` that reads it.
    DataName data;
    Preparation preparation;
    double time = 0;              ///< In the data's own unit.
    bool blends_steps = true;     ///< Whether to interpolate between steps, or hold the earlier one.
    std::uint32_t smoothing = 0;  ///< Each step is averaged with this many steps on either side.
    Cohesion cohesion;

    void fields(auto& visit) { visit(format, data, preparation, time, blends_steps, smoothing, cohesion); }
};

struct Operand;

/// A shape that is made of other recipes.
struct CompoundSource {
    enum class Kind : std::uint8_t {
        join,      ///< The operands' surfaces as they are.
        assembly,  ///< Like `join`, but operands may overlap, so a set operation first unites them.
        set_union,
        set_intersection,
        set_difference,  ///< The first operand, less the others.
    };

    Kind kind = Kind::join;
    std::vector<Operand> operands;

    bool is_set_operation() const { return kind != Kind::join && kind != Kind::assembly; }
    void fields(auto& visit) { visit(kind, operands); }
};

struct Recipe {
    /// The default is a compound with no operands, which gives an empty geometry.
    std::variant<CompoundSource, ShapeSource, RunSource> source;
    std::vector<Operation> operations;

    // Each of these gives null if the source is of another kind.
    const RunSource* run() const { return std::get_if<RunSource>(&source); }
    RunSource* run() { return std::get_if<RunSource>(&source); }
    const CompoundSource* compound() const { return std::get_if<CompoundSource>(&source); }
    CompoundSource* compound() { return std::get_if<CompoundSource>(&source); }
    const ShapeSource* shape() const { return std::get_if<ShapeSource>(&source); }
    ShapeSource* shape() { return std::get_if<ShapeSource>(&source); }
    template <class T>
    const T* shape_as() const {
        return shape() != nullptr ? shape()->as<T>() : nullptr;
    }

    /// The last operation of this type, or null.
    template <class T>
    const T* find_operation() const {
        for (std::size_t i = operations.size(); i-- > 0;) {
            if (const T* found = operations[i].as<T>()) return found;
        }
        return nullptr;
    }

    /// Interpolates the time, sizes and placements towards those of `to`. Nothing changes if `to` reads other
    /// data.
    void blend_towards(const Recipe& to, double fraction);
    void fields(auto& visit) { visit(source, operations); }
};

struct Operand {
    Recipe recipe;
    Mat4 placement{1};
    std::optional<Vec3> color;  ///< sRGB.

    void fields(auto& visit) { visit(recipe, placement, color); }
};

}  // namespace oscar::inline stage
