#include <vtkCellData.h>
#include <vtkContourFilter.h>
#include <vtkCutter.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkPlane.h>
#include <vtkPointData.h>
#include <vtkReflectionFilter.h>
#include <vtkTableBasedClipDataSet.h>
#include <vtkUnstructuredGrid.h>

#include <numeric>

#include "geometry/fields/derivatives.hpp"
#include "geometry/filters/bridge.hpp"
#include "geometry/filters/gradients.hpp"
#include "geometry/filters/operations.hpp"
#include "geometry/filters/skin.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/peaks.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

vtkDataSet* output_of(vtkAlgorithm* filter, vtkDataSet* input) {
    filter->SetInputDataObject(input);
    filter->Update();
    return vtkDataSet::SafeDownCast(filter->GetOutputDataObject(0));
}

CellMesh cut_by(vtkAlgorithm* filter, CellMesh geometry) {
    return cut_keeping_categories(std::move(geometry), [&](const CellMesh& whole) {
        return from_filter(output_of(filter, to_vtk(whole)), whole);
    });
}

/// The surface normal at each point, or zero for a point inside a solid.
std::vector<Vec3f> normals_of(const CellMesh& geometry) {
    constexpr double no_creases = 360;
    const SharedArray<Vec3f> outer = with_normals(SkinOp().apply(geometry), no_creases).normals;
    const auto skin = skin_of(geometry);
    std::vector<Vec3f> normals(geometry.point_count(), Vec3f(0));
    for (std::size_t i = 0; i < (skin->points.empty() ? normals.size() : skin->points.size()); ++i)
        normals[skin->points.empty() ? i : skin->points[i]] = outer[i];
    return normals;
}

/// The plane is shifted slightly by `nudge`, since a cut exactly through cell faces leaves slivers, or
/// nothing.
vtkSmartPointer<vtkPlane> plane_of(const Vec3& point, const Vec3& direction, const CellMesh& geometry,
                                   double nudge) {
    const Vec3 normal = glm::normalize(direction);
    const Vec3 origin = point - geometry.origin + normal * (nudge * 1e-5 * geometry.bounds().radius());
    auto plane = vtkSmartPointer<vtkPlane>::New();
    plane->SetOrigin(&origin.x);
    plane->SetNormal(&normal.x);
    return plane;
}

/// Winds all faces to agree with `normal`, since a warp by a scalar follows the faces' normals.
CellMesh wound_towards(CellMesh flat, const Vec3f& normal) {
    ConnectivityBuilder mesh{{.types = flat.cells->types.to_vector(),
                              .offsets = flat.cells->offsets.to_vector(),
                              .corners = flat.cells->corners.to_vector()}};
    for (std::size_t cell = 0; cell < mesh.types.size(); ++cell) {
        const auto loop =
            std::span(mesh.corners).subspan(mesh.offsets[cell], mesh.offsets[cell + 1] - mesh.offsets[cell]);
        Vec3f area(0);
        for (std::size_t i = 2; i < loop.size(); ++i)
            area += glm::cross(flat.point_at(loop[i - 1]) - flat.point_at(loop[0]),
                               flat.point_at(loop[i]) - flat.point_at(loop[0]));
        if (glm::dot(area, normal) < 0) std::reverse(loop.begin(), loop.end());
    }
    set_cells(flat, std::move(mesh));
    return flat;
}

/// VTK's cutting has tolerances that suit a mesh of about unit size. A power of two changes no digit.
/// `cut` gets the scaled mesh, and the factor that it was scaled by.
CellMesh at_unit_size(CellMesh geometry, const std::function<CellMesh(CellMesh, double)>& cut) {
    const double radius = geometry.bounds().radius();
    if (!(radius > 0 && radius < 0.1)) return cut(std::move(geometry), 1);
    const auto scale = [](CellMesh& scaled, double factor) {
        std::vector<Vec3f> points = scaled.points.to_vector();
        for (Vec3f& point : points) point *= static_cast<float>(factor);
        scaled.points = std::move(points);
        scaled.origin *= factor;
    };
    const double factor = std::exp2(-std::round(std::log2(radius)));
    scale(geometry, factor);
    CellMesh result = cut(std::move(geometry), factor);
    scale(result, 1 / factor);
    return result;
}

CellMesh slice(CellMesh geometry, const Vec3& point, const Vec3& normal) {
    geometry = highest_cells(geometry);
    const bool is_beyond_middle = glm::dot(point - geometry.bounds().centre(), normal) > 0;
    const vtkNew<vtkCutter> cutter;
    cutter->SetCutFunction(plane_of(point, normal, geometry, is_beyond_middle ? -1 : 1));
    cutter->GenerateTrianglesOff();
    return wound_towards(cut_by(cutter, std::move(geometry)), normal);
}

CellMesh cutaway(CellMesh geometry, const Vec3& point, const Vec3& normal) {
    if (geometry.find_field(uncut_cell_field) == nullptr) {
        constexpr std::size_t exact_floats = 1 << 24;
        std::vector<float> cells(geometry.cells->cell_count());
        for (std::size_t cell = 0; cell < cells.size(); ++cell)
            cells[cell] = static_cast<float>(cell % exact_floats);
        geometry.fields.push_back(Field::of(uncut_cell_field, std::move(cells), 1, true));
    }
    const vtkNew<vtkTableBasedClipDataSet> clipper;
    clipper->SetClipFunction(plane_of(point, normal, geometry, -1));
    clipper->InsideOutOn();
    return cut_by(clipper, std::move(geometry));
}

bool is_volume(const CellMesh& geometry) {
    return geometry.cells->is_lattice && geometry.cells->dimensions == 8;
}

/// Contours the first field, which is on points.
CellMesh contour_of(const CellMesh& geometry, const std::vector<double>& levels) {
    const bool has_discrete = std::ranges::any_of(geometry.fields, [](const Field& field) {
        return field.info.on_cells && field.info.categories.empty();
    });
    const vtkSmartPointer<vtkDataSet> input = to_vtk(geometry);
    input->GetPointData()->SetActiveScalars(input->GetPointData()->GetArrayName(0));
    const auto run = [&](auto& filter) {
        for (int i = 0; i < std::ssize(levels); ++i) filter->SetValue(i, levels[i]);
        filter->ComputeNormalsOff();
        CellMesh surface = from_filter(output_of(filter, input), geometry);
        std::erase_if(surface.fields, [](const Field& field) { return field.info.name == quantity_field; });
        return surface;
    };
    if (!is_volume(geometry) || has_discrete || vtkImageData::SafeDownCast(input) == nullptr) {
        const vtkNew<vtkContourFilter> contour;
        return run(contour);
    }
    const vtkNew<vtkFlyingEdges3D> contour;
    contour->InterpolateAttributesOn();
    return run(contour);
}

CellMesh isosurface(CellMesh geometry, const std::vector<double>& levels) {
    geometry = highest_cells(geometry);
    Field& level = geometry.fields.at(0);
    if (level.width() > 1) level = scalars_of(level);
    // A surface between two labels is asked for by a level between their numbers.
    level.info.kind = FieldKind::continuous;
    // Flying Edges passes on nothing that is on cells. And a surface through averaged values shows others
    // averaged.
    const bool averages_all = is_volume(geometry) || level.info.on_cells;
    level = on_points_with_peaks(geometry, level, levels);
    for (Field& field : geometry.fields) {
        if (averages_all && !field.info.is_discrete() &&
            (is_volume(geometry) || geometry.find_field(field.info.name, false) == nullptr))
            field = on_points(geometry, field);
    }
    return cut_keeping_categories(std::move(geometry),
                                  [&](const CellMesh& whole) { return contour_of(whole, levels); });
}

}  // namespace

Geometry apply_quietly(OperationFunction* apply, const void* operation, Geometry geometry,
                       const OperationContext& context) {
    const VtkErrorCapture ignored_errors;
    return apply(operation, std::move(geometry), context);
}

CellMesh WarpOp::apply(CellMesh geometry) const {
    const Field shifts = on_points(geometry, take_quantity(geometry));
    const std::size_t width = shifts.width();
    // Solvers in a plane write NaN for the third component, and the other two still count.
    const auto scaled = [&, values = FieldValues(shifts)](std::size_t point, std::size_t c) {
        const double shift = c < width ? scale * values[point * width + c] : 0;
        return std::isnan(shift) ? 0 : shift;
    };
    const std::vector<Vec3f> normals = width == 1 ? normals_of(geometry) : std::vector<Vec3f>();
    std::vector<Vec3f> points(geometry.point_count());
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3 shift =
            width == 1 ? Vec3(normals[i]) * scaled(i, 0) : Vec3(scaled(i, 0), scaled(i, 1), scaled(i, 2));
        const double size = std::abs(shift.x) + std::abs(shift.y) + std::abs(shift.z);
        if (size > max_geometry_size)
            throw Error("the warp moves a point of this step by more than 1e13")
                .hint("the simulation may have blown up");
        points[i] = geometry.point_at(i) + (std::isnan(size) ? Vec3f(0) : Vec3f(shift));
    }
    geometry.points = std::move(points);
    if (geometry.cells->is_lattice) set_cells(geometry, {{.grid = geometry.cells->grid}});
    return geometry;
}

CellMesh SliceOp::apply(CellMesh geometry) const {
    return at_unit_size(std::move(geometry), [&](CellMesh scaled, double factor) {
        return slice(std::move(scaled), point * factor, normal);
    });
}

CellMesh CutawayOp::apply(CellMesh geometry) const {
    return at_unit_size(std::move(geometry), [&](CellMesh scaled, double factor) {
        return cutaway(std::move(scaled), point * factor, normal);
    });
}

CellMesh IsosurfaceOp::apply(CellMesh geometry) const {
    return at_unit_size(std::move(geometry), [&](CellMesh scaled, double /*factor*/) {
        return isosurface(std::move(scaled), levels);
    });
}

CellMesh MirrorOp::apply(const CellMesh& given) const {
    // VTK 9.1 reflects a grid's cells inside out.
    CellMesh geometry = given.cells->is_grid() ? join_meshes(std::span(&given, 1)) : given;
    // VTK knows only the planes of the axes, so it is asked only to turn the cells.
    const CellMesh bare{{.origin = geometry.origin, .points = geometry.points}, geometry.cells};
    const vtkNew<vtkReflectionFilter> reflector;
    reflector->CopyInputOff();
    std::array<CellMesh, 2> halves{geometry, from_filter(output_of(reflector, to_vtk(bare)), bare)};
    if (halves[1].points.empty()) return geometry;
    halves[1].points = mirror.reflected_points(geometry);
    halves[1].fields = mirror.reflected(geometry.fields);
    // The halves are pieces of one name, so that they join where they touch.
    for (CellMesh& half : halves) {
        half.ids = {};
        half.part = geometry.part;
    }
    return join_meshes(halves);
}

CellMesh GradientOp::apply(CellMesh geometry) const {
    const auto take = [&] {
        const Field field = take_quantity(geometry);
        return field.width() == 2 ? rearranged(field, {0, 1, 0}, {1, 1, 0}) : field;
    };
    const Field field = take();
    const std::optional<Field> at_points = has_point_values ? std::optional(take()) : std::nullopt;
    const bool on_cells = field.info.on_cells;
    // A step may lack either.
    const bool has_both = at_points && !at_points->info.on_cells && at_points->width() == field.width();
    std::vector<double> found;
    if (geometry.cells->is_grid()) found = gradient_on_grid(geometry, field);
    if (geometry.cells->dimensions <= 1) found.assign(3 * field.values.size(), NAN);
    if (found.empty())
        found = on_cells ? gradient_on_cells(geometry, field, has_both ? &*at_points : nullptr)
                         : gradient_at_points(geometry, field);
    geometry.fields.push_back(
        field_from_rounded(gradient_field, std::move(found), 3 * field.width(), on_cells));
    return geometry;
}

OSCAR_EXPORT_OPERATION(WarpOp);
OSCAR_EXPORT_OPERATION(SliceOp);
OSCAR_EXPORT_OPERATION(CutawayOp);
OSCAR_EXPORT_OPERATION(IsosurfaceOp);
OSCAR_EXPORT_OPERATION(MirrorOp);
OSCAR_EXPORT_OPERATION(GradientOp);

}  // namespace oscar::geometry
