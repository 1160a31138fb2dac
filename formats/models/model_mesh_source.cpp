#include "formats/models/model_mesh_source.hpp"

#include "formats/models/model_library.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::formats {

Geometry ModelMeshSource::build(geometry::GeometryStore& store) const {
    return static_cast<ModelLibrary&>(*store.file_shapes).mesh(path, mesh);
}

Digest ModelMeshSource::key(geometry::GeometryStore& store) const {
    return hash_of(static_cast<ModelLibrary&>(*store.file_shapes).model_hash(path), mesh);
}

OSCAR_SHAPE(ModelMeshSource);

}  // namespace oscar::formats
