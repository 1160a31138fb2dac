#include "formats/fields/common/part_memo.hpp"

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// What is left of a mesh, and where its points and cells were.
struct RemainingCells {
    CellMesh shape;
    Buffer<std::uint32_t> points;
    Buffer<std::uint32_t> cells;

    std::size_t bytes() const {
        return Geometry(shape).bytes() + sizeof(std::uint32_t) * (points.size() + cells.size());
    }
};

template <class T>
Buffer<T> own_indices(std::size_t count) {
    return geometry::array_of(count, [](std::size_t i) { return static_cast<T>(i); });
}

/// The points and cells go through `drop` with their own indices as values.
RemainingCells remaining_cells(const CellMesh& mesh, const std::function<CellMesh(CellMesh)>& drop) {
    CellMesh numbered{{.origin = mesh.origin, .points = mesh.points},
                      mesh.cells,
                      own_indices<std::int64_t>(mesh.point_count())};
    numbered.fields = {field_from("", own_indices<double>(mesh.cells->cell_count()), 1, true)};
    const CellMesh kept = drop(std::move(numbered));
    RemainingCells remaining{{{.origin = kept.origin, .points = kept.points}, kept.cells}};
    if (kept.cells->cell_count() == mesh.cells->cell_count()) return remaining;
    remaining.points.resize(kept.ids.size());
    Buffer<std::int64_t> ids(mesh.ids.empty() ? 0 : kept.ids.size());
    for_each_item(remaining.points.size(), [&](std::size_t i) {
        remaining.points[i] = static_cast<std::uint32_t>(kept.ids[i]);
        if (!ids.empty()) ids[i] = mesh.ids[remaining.points[i]];
    });
    remaining.shape.ids = std::move(ids);
    const FieldValues sources(kept.fields[0]);
    remaining.cells = geometry::array_of(
        kept.cells->cell_count(), [&](std::size_t i) { return static_cast<std::uint32_t>(sources[i]); });
    return remaining;
}

}  // namespace

CellMesh PartMemo::mesh(const std::string& what, const Digest& key,
                        const std::function<CellMesh()>& make) const {
    return get(what, key, [&] { return Geometry(make()); })->as<CellMesh>();
}

CellMesh PartMemo::joined(std::span<const CellMesh> parts) const {
    return geometry::join_meshes(parts, extent_->memo ? &extent_->memo->cache("join of " + part_) : nullptr);
}

CellMesh PartMemo::with_cells_dropped(CellMesh mesh, const Digest& choice,
                                      const std::function<CellMesh(CellMesh)>& drop) const {
    const auto remaining = get("remaining cells", hash_of(geometry::hash_of_shape(mesh), choice),
                               [&] { return remaining_cells(mesh, drop); });
    if (remaining->shape.cells->cell_count() == mesh.cells->cell_count()) return mesh;
    mesh.origin = remaining->shape.origin;
    mesh.points = remaining->shape.points;
    mesh.cells = remaining->shape.cells;
    mesh.ids = remaining->shape.ids;
    mesh.in_file.reset();
    for (Field& field : mesh.fields)
        field = field.gathered(field.info.on_cells ? remaining->cells : remaining->points);
    return mesh;
}

}  // namespace oscar::formats
