#pragma once

// What the files that apply the operations of geometry/fields/vtk_operations.hpp share.

#include "geometry/fields/field_operations.hpp"
#include "geometry/fields/vtk_operations.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/store/operations.hpp"

namespace oscar::geometry {

/// Calls `apply` with VTK's warnings silenced, since its filters complain of each flat cell.
Geometry apply_quietly(OperationFunction* apply, const void* operation, Geometry geometry,
                       const OperationContext& context);

}  // namespace oscar::geometry

/// Beside the definition of `T::apply`: exports it under the name that `OSCAR_LATE_OPERATION` looks for.
#define OSCAR_EXPORT_OPERATION(T)                                                                          \
    static Geometry apply_##T(const void* operation, Geometry geometry, const OperationContext& context) { \
        return apply_quietly(apply_boxed<T>, operation, std::move(geometry), context);                     \
    }                                                                                                      \
    OSCAR_LATE_EXPORT(apply_##T)
