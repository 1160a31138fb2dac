#include "geometry/fields/vtk_operations.hpp"

#include "geometry/recipes/registration.hpp"

namespace oscar::geometry {

OSCAR_LATE_OPERATION("fields", GradientOp);
OSCAR_LATE_OPERATION("fields", StreamlinesOp);
OSCAR_LATE_OPERATION("fields", TracersOp);
OSCAR_LATE_OPERATION("fields", VoxelsOp);

}  // namespace oscar::geometry
