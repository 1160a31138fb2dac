#include "geometry/cuts/cut_operations.hpp"

#include "base/archive.hpp"
#include "geometry/cuts/cut.hpp"
#include "geometry/cuts/surface_caps.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/meshes/peaks.hpp"
#include "geometry/recipes/registration.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// A small value in a mesh's memo.
template <class T>
T remembered(const CellMesh& mesh, const char* name, const Digest& key, const std::function<T()>& make) {
    struct Held {
        T value;
        static std::size_t bytes() { return sizeof(T); }
    };
    return mesh.cells->memo->cache(name).get(key, [&] { return Held{make()}; })->value;
}

/// A plane through a mesh, with what its memo needs to find the cut again.
struct PlacedPlane {
    Digest points;
    Bounds box;  ///< Relative to the mesh's origin, as the plane is.
    CutPlane plane;

    PlacedPlane(const CellMesh& mesh, const Vec3& point, const Vec3& direction)
        : points(hash_items(mesh.points)),
          box(remembered<Bounds>(mesh, "bounds", points,
                                 [&] { return PointSet{.points = mesh.points}.bounds(); })),
          plane{glm::normalize(direction), glm::dot(glm::normalize(direction), point - mesh.origin)} {}

    /// Shifts it slightly forwards or back, since a cut exactly through cell faces leaves slivers, or
    /// nothing.
    void nudge(double sign) { plane.offset += sign * 1e-5 * box.radius(); }
    Digest key() const { return hash_of(points, plane); }
};

/// A cut, and `uncut_cell_field` if it has made pieces of cells.
struct PlaneCutResult {
    Cut cut;
    std::optional<Field> uncut_cells;

    PlaneCutResult(Cut made, bool has_pieces) : cut(std::move(made)) {
        constexpr std::uint32_t exact_floats = 1 << 24;
        if (!has_pieces || cut.points.empty()) return;
        const auto number_of = [&](std::size_t cell) {
            return static_cast<float>(cut.source_cells[cell] % exact_floats);
        };
        uncut_cells = Field::of(uncut_cell_field, array_of(cut.source_cells.size(), number_of), 1, true);
    }

    CellMesh applied_to(const CellMesh& source) const {
        CellMesh made = cut.applied_to(source);
        if (uncut_cells && made.find_field(uncut_cell_field) == nullptr) made.fields.push_back(*uncut_cells);
        return made;
    }
    std::size_t bytes() const { return cut.bytes() + (uncut_cells ? uncut_cells->values.bytes() : 0); }
};

PlaneCutResult slice_of(const CellMesh& mesh, const PlacedPlane& placed) {
    // A contour faces what is below, and a slice faces along its normal, which a warp by a scalar follows.
    const CutPlane reversed{-placed.plane.normal, -placed.plane.offset};
    // Boxes take longer to find than one slice does, so they wait for a second plane.
    const bool is_first =
        remembered<Digest>(mesh, "first slice", placed.points, [&] { return placed.key(); }) == placed.key();
    const auto sides_of = [&](std::size_t /*level*/) {
        Sides sides = sides_of_plane(mesh, reversed);
        if (!is_first) sides.is_near = runs_near(mesh, placed.points, reversed);
        return sides;
    };
    Cut cut = contour_of(mesh, 1, sides_of, ContourFaces::polygons);
    // Equal slices share their cells, so that they can be blended whatever the memo holds.
    CellMesh shared{{.points = cut.points}};
    set_shared_cells(shared, *cut.cells);
    if (!cut.points.empty() && mesh.cells->dimensions > 1) cut.cells = shared.cells;
    const bool has_pieces = any_item(cut.source_cells.size(), [&](std::size_t cell) {
        return is_higher_order(mesh.cells->type_of(cut.source_cells[cell]));
    });
    return {std::move(cut), has_pieces};
}

/// Takes out the fields on cells that an isosurface shows averaged: all those of a volume, and those that
/// have no values on points if its own level is averaged.
std::vector<Field> take_fields_to_average(CellMesh& mesh, bool level_is_on_cells) {
    const bool is_volume = mesh.cells->is_lattice && mesh.cells->dimensions == 8;
    std::vector<Field> averaged;
    std::vector<Field> others;
    for (const Field& field : mesh.fields) {
        const bool is_wanted =
            is_volume || (level_is_on_cells && mesh.find_field(field.info.name, false) == nullptr);
        (field.info.on_cells && !field.info.is_discrete() && is_wanted ? averaged : others).push_back(field);
    }
    mesh.fields = std::move(others);
    return averaged;
}

}  // namespace

CellMesh SliceOp::apply(const CellMesh& geometry) const {
    constexpr std::size_t max_planes = 16;
    const CellMesh mesh = highest_cells(geometry);
    PlacedPlane placed(mesh, point, normal);
    const Vec3 middle = Bounds{placed.box.low + mesh.origin, placed.box.high + mesh.origin}.centre();
    placed.nudge(glm::dot(point - middle, normal) > 0 ? -1 : 1);
    return mesh.cells->memo->cache("slices", max_planes)
        .get(placed.key(), [&] { return slice_of(mesh, placed); })
        ->applied_to(mesh);
}

CellMesh CutawayOp::apply(const CellMesh& geometry) const {
    constexpr std::size_t max_planes = 2;
    PlacedPlane placed(geometry, point, normal);
    placed.nudge(-1);
    const auto clip = [&] {
        return PlaneCutResult(clip_of(geometry, sides_of_plane(geometry, placed.plane)), true);
    };
    CellMesh rest =
        geometry.cells->memo->cache("cutaways", max_planes).get(placed.key(), clip)->applied_to(geometry);
    const bool has_surfaces_alone = (geometry.cells->dimensions & 0b1100U) == 0b0100U;
    if (!has_caps || !has_surfaces_alone || rest.points.empty()) return rest;
    return with_surface_caps(std::move(rest), geometry, placed.plane);
}

CellMesh IsosurfaceOp::apply(CellMesh geometry) const {
    geometry = highest_cells(geometry);
    Field level = take_quantity(geometry);
    // A surface between two labels is asked for by a level between their numbers.
    level.info.take_meaning_of({});
    const std::vector<Field> to_average = take_fields_to_average(geometry, level.info.on_cells);
    level = on_points_with_peaks(geometry, scalars_of(level), levels);
    const auto sides_of = [&](std::size_t i) { return sides_of_level(level, levels[i]); };
    const Cut cut = contour_of(geometry, levels.size(), sides_of, ContourFaces::triangles);
    level = {};
    CellMesh surface = cut.applied_to(geometry);
    if (surface.points.empty()) return surface;
    const std::vector<Field> means = cut.averaged_values_of(geometry, to_average);
    const auto first_on_cells =
        std::ranges::find_if(surface.fields, [](const Field& field) { return field.info.on_cells; });
    surface.fields.insert(first_on_cells, means.begin(), means.end());
    return surface;
}

OSCAR_OPERATION(SliceOp);
OSCAR_OPERATION(CutawayOp);
OSCAR_OPERATION(IsosurfaceOp);

}  // namespace oscar::geometry
