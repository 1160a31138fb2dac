#include "formats/takes/take_mesh_source.hpp"

#include "geometry/recipes/registration.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/stored_geometry.hpp"

namespace oscar::formats {

Geometry TakeMeshSource::build(geometry::GeometryStore& store) const {
    return store.provider().stored_mesh(name);
}

Geometry BlendedTakeMeshSource::build(geometry::GeometryStore& store) const {
    return geometry::blend_stored(*store.build({TakeMeshSource{earlier}}),
                                  *store.build({TakeMeshSource{later}}), fraction);
}

OSCAR_SHAPE(TakeMeshSource);
OSCAR_SHAPE(BlendedTakeMeshSource);

}  // namespace oscar::formats
