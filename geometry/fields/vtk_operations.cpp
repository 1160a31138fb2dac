#include "geometry/fields/vtk_operations.hpp"

#include "geometry/recipes/registration.hpp"

namespace oscar::geometry {

OSCAR_LATE_OPERATION("fields", WarpOp);
OSCAR_LATE_OPERATION("fields", SliceOp);
OSCAR_LATE_OPERATION("fields", CutawayOp);
OSCAR_LATE_OPERATION("fields", IsosurfaceOp);
OSCAR_LATE_OPERATION("fields", MirrorOp);
OSCAR_LATE_OPERATION("fields", GradientOp);
OSCAR_LATE_OPERATION("fields", StreamlinesOp);
OSCAR_LATE_OPERATION("fields", TracersOp);
OSCAR_LATE_OPERATION("fields", SkinOp);
OSCAR_LATE_OPERATION("fields", WiresOp);
OSCAR_LATE_OPERATION("fields", EdgesOp);
OSCAR_LATE_OPERATION("fields", SectionsOp);
OSCAR_LATE_OPERATION("fields", VoxelsOp);

}  // namespace oscar::geometry
