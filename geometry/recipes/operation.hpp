#pragma once

// An operation transforms one geometry into another. Each is a struct of plain data:
//
//     struct SmoothOp {
//         double crease_degrees = 0;
//
//         static const OperationType type;
//         Geometry apply(Geometry geometry) const;
//         void fields(auto& visit) { visit(crease_degrees); }
//     };
//
// Its source file defines `apply`, and `type` by `OSCAR_OPERATION(SmoothOp)` from registration.hpp. `apply`
// is called from any thread, and may take a `const OperationContext&` too. A struct may also have:
//
//     static constexpr OperationTraits traits{...};
//     Digest key(FileShapes& files) const;    if it reads files, whose content must be in its key
//     bool reads_time() const;                if it may read the context's time, which is then in its key
//     bool is_linear() const;                 if, on a mesh that stands still, it gives of a blend of steps
//     the
//                                             blend of what it gives of each
//
// An `apply` that suits one kind of geometry takes and returns kinds, as in `TriangleMesh apply(const
// CellMesh&)`. stage/boxed_methods.hpp says how it blends between two shots.

#include <functional>
#include <vector>

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"

namespace oscar::geometry {

class FileShapes;

/// Gives the input of an operation as it is at any time of the run.
struct History {
    double now = 0;
    std::vector<double> times;  ///< The steps' times, up to the first that is not before `now`.
    std::function<GeometryPtr(double time)> at;
    std::function<Digest(double time)> key_at;
};

/// What an operation may read besides its input.
struct OperationContext {
    FileShapes* files = nullptr;
    double time = 0;  ///< The run's time, for an operation that `reads_time`. A `Preparation` has none.
    // In a `Preparation`, these give the operation's own result for two other steps: the first that is not
    // empty, and the reference. Each gives null while that very step is being prepared.
    std::function<GeometryPtr()> first_step;
    std::function<GeometryPtr()> reference_step;
    /// For an operation of a `Preparation` that has a `reach`: its input at the steps around this one, in
    /// order of time. There are as many on either side, so fewer near the ends of the run.
    std::function<std::vector<GeometryPtr>()> nearby_steps;
    std::function<History()> history;  ///< Only for an operation that `needs_history`.
};

struct OperationTraits {
    /// Its result depends on all the steps so far, so they are all in its key.
    bool needs_history = false;
    /// A run's result up to here is cached, for other recipes that start alike.
    bool is_cache_point = false;
    /// Where it `is_linear`, it is worth applying to the steps rather than to each blend of them.
    bool suits_steps = false;
    /// Other operations are skipped when their input has no points.
    bool takes_empty_geometry = false;
    /// Its result looks the same however finely its input is tessellated.
    bool allows_less_detail = false;
    /// A material adds it, after all of the modeler's operations.
    bool is_from_material = false;
    /// It makes points into spheres or sticks.
    bool draws_particles = false;
    /// In a `Preparation`, how many steps on either side it reads, which are then in its key.
    std::size_t reach = 0;
};

using OperationFunction = Geometry(const void* operation, Geometry geometry, const OperationContext& context);

struct OperationType : BoxedType {
    OperationTraits traits;
    OperationFunction* apply;
    Digest (*key)(const void* operation, FileShapes& files);  ///< Null unless it reads files.
    bool (*reads_time)(const void* operation);                ///< Null if it never does.
    bool (*is_linear)(const void* operation);                 ///< Null if it never is.
};

Geometry apply_operation(const Operation& operation, Geometry geometry, const OperationContext& context);

/// Hashes the operations' members, and the content of any files that they read.
Digest operations_key(const std::vector<Operation>& operations, FileShapes* files);

bool any_reads_time(const std::vector<Operation>& operations);

/// How many operations from the start are applied to each step of a run, before the steps are blended.
std::size_t count_for_steps(const std::vector<Operation>& operations);

/// How many steps on either side the operations of a `Preparation` read.
std::size_t reach_of(const std::vector<Operation>& operations);

/// Whether any of the operations has the trait.
bool any_operation(const std::vector<Operation>& operations, bool OperationTraits::* trait);

}  // namespace oscar::geometry
