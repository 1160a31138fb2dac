#include "renderers/vtk/mappers.hpp"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkFloatArray.h>
#include <vtkGlyph3DMapper.h>
#include <vtkImageData.h>
#include <vtkLookupTable.h>
#include <vtkOpenGLSphereMapper.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkSphereSource.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cstring>

#include "stage/pictures/texture.hpp"

namespace oscar::renderers {
namespace {

/// Gives each corner its own point, since VTK has colours and texture coordinates at points only.
TriangleMesh with_split_corners(TriangleMesh geometry) {
    std::vector<Vec3f> points;
    std::vector<Vec3f> normals;
    std::vector<Triangle> triangles(geometry.triangles.size());
    for (std::uint32_t i = 0; i < 3 * triangles.size(); ++i) {
        triangles[i / 3][i % 3] = i;
        points.push_back(geometry.points[geometry.triangles[i / 3][i % 3]]);
        if (!geometry.normals.empty())
            normals.push_back(geometry.normals[geometry.normal_corners[i / 3][i % 3]]);
    }
    geometry.points = std::move(points);
    geometry.triangles = std::move(triangles);
    geometry.normals = std::move(normals);
    if (!geometry.normals.empty()) geometry.normal_corners = geometry.triangles;
    return geometry;
}

/// Impostors are quick but not true in perspective, so they stand in only for spheres too many to be large.
constexpr std::size_t max_meshed_spheres = 20'000;

/// Copies the items at `indices`, or all items if `indices` is empty.
template <class T>
vtkSmartPointer<vtkFloatArray> float_array(const SharedArray<T>& items,
                                           const std::vector<std::uint32_t>& indices = {}) {
    constexpr int width = sizeof(T) / sizeof(std::uint32_t);
    auto array = vtkSmartPointer<vtkFloatArray>::New();
    array->SetNumberOfComponents(width);
    array->SetNumberOfTuples(indices.empty() ? std::ssize(items) : std::ssize(indices));
    for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) {
        std::memcpy(array->GetPointer(i * width), &items[indices.empty() ? i : indices[i]], sizeof(T));
    }
    return array;
}

/// VTK wants one normal for each point, so points on creases are doubled. This gives the point of each
/// normal.
std::vector<std::uint32_t> points_of_normals(const TriangleMesh& geometry) {
    std::vector<std::uint32_t> points(geometry.normals.size());
    for (std::size_t i = 0; i < geometry.normal_corners.size(); ++i) {
        for (int corner = 0; corner < 3; ++corner)
            points[geometry.normal_corners[i][corner]] = geometry.triangles[i][corner];
    }
    return points;
}

void add_colors(vtkPolyData& data, const SharedArray<Rgba>& own_colors, const Color& base_color) {
    if (own_colors.empty()) return;
    const vtkNew<vtkUnsignedCharArray> colors;
    colors->SetNumberOfComponents(3);
    for (const Rgba& own : own_colors) {
        const glm::u8vec3 mixed(glm::mix(base_color.rgb * 255.0, Vec3(own), own.a / 255.0) + 0.5);
        colors->InsertNextTypedTuple(&mixed.r);
    }
    data.GetPointData()->SetScalars(colors);
}

/// The points at `indices`, or all of them, with the field that is shown.
vtkSmartPointer<vtkPolyData> points_with_values(const PointSet& geometry,
                                                const std::vector<std::uint32_t>& indices) {
    auto data = vtkSmartPointer<vtkPolyData>::New();
    const vtkNew<vtkPoints> points;
    points->SetData(float_array(geometry.points, indices));
    data->SetPoints(points);
    if (geometry.fields.empty()) return data;
    if (const Field& field = geometry.fields[0]; field.info.on_cells) {
        data->GetCellData()->SetScalars(float_array(field.values));
    } else {
        data->GetPointData()->SetScalars(float_array(field.values, indices));
    }
    return data;
}

vtkSmartPointer<vtkPolyData> poly_data(const TriangleMesh& given, const Color& color) {
    const bool has_own_colors = given.fields.empty() && (!given.colors.empty() || given.texture);
    const TriangleMesh mesh = has_own_colors ? with_split_corners(given) : given;
    auto data = points_with_values(mesh, points_of_normals(mesh));
    const vtkNew<vtkCellArray> cells;
    for (const Triangle& corners : mesh.normals.empty() ? mesh.triangles : mesh.normal_corners)
        cells->InsertNextCell({corners[0], corners[1], corners[2]});
    data->SetPolys(cells);
    if (!mesh.normals.empty()) data->GetPointData()->SetNormals(float_array(mesh.normals));
    if (!has_own_colors) return data;
    if (mesh.texture && !mesh.uvs.empty()) data->GetPointData()->SetTCoords(float_array(mesh.uvs));
    add_colors(*data, mesh.colors, color);
    return data;
}

vtkSmartPointer<vtkPolyData> poly_data(const ParticleSet& particles, const Color& color) {
    auto data = points_with_values(particles, {});
    // Without cells, points have no bounds and are silently not drawn.
    const vtkNew<vtkCellArray> cells;
    for (vtkIdType point = 0; point < std::ssize(particles.points); ++point) cells->InsertNextCell({point});
    data->SetVerts(cells);
    if (!particles.radii.empty()) {
        const auto radii = float_array(particles.radii);
        radii->SetName("radii");
        data->GetPointData()->AddArray(radii);
    }
    if (particles.fields.empty()) add_colors(*data, particles.colors, color);
    return data;
}

}  // namespace

Geometry mirrored(Geometry geometry) {
    const auto change = []<class T>(SharedArray<T>& items, const auto& alter) {
        std::vector<T> changed = items.to_vector();
        for (std::size_t i = 0; i < changed.size(); ++i) alter(changed, i);
        items = std::move(changed);
    };
    const auto swap_corners = [](auto& corners, std::size_t i) {
        if (i % 3 == 2) std::swap(corners[i - 1], corners[i]);
    };
    const auto flip = [](auto& all, std::size_t i) { all[i].x = -all[i].x; };
    change(geometry.common().points, flip);
    auto* mesh = geometry.get_if<TriangleMesh>();
    if (mesh == nullptr) return geometry;
    change(mesh->normals, flip);
    for (SharedArray<Triangle>* faces : {&mesh->triangles, &mesh->normal_corners}) {
        std::vector<Triangle> turned(faces->size());
        std::ranges::transform(*faces, turned.begin(),
                               [](const Triangle& one) { return Triangle{one[0], one[2], one[1]}; });
        *faces = std::move(turned);
    }
    change(mesh->uvs, swap_corners);
    change(mesh->colors, swap_corners);
    return geometry;
}

vtkSmartPointer<vtkTexture> texture_for(const Geometry& geometry) {
    const auto* mesh = geometry.get_if<TriangleMesh>();
    if (mesh == nullptr || !mesh->texture || mesh->uvs.empty()) return nullptr;
    const Image& picture = mesh->texture->picture();
    const vtkNew<vtkImageData> image;
    image->SetDimensions(picture.size.width, picture.size.height, 1);
    const int channels = mesh->texture->has_transparency() ? 4 : 3;
    image->AllocateScalars(VTK_UNSIGNED_CHAR, channels);
    auto* next = static_cast<std::uint8_t*>(image->GetScalarPointer());
    for (int y = picture.size.height - 1; y >= 0; --y) {
        for (int x = 0; x < picture.size.width; ++x) next = std::copy_n(picture.pixel(x, y), channels, next);
    }
    auto texture = vtkSmartPointer<vtkTexture>::New();
    texture->SetInputData(image);
    texture->InterpolateOn();
    texture->MipmapOn();
    return texture;
}

vtkSmartPointer<vtkMapper> mapper_for(const Geometry& geometry, const Color& color) {
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) {
        auto mapper = vtkSmartPointer<vtkPolyDataMapper>::New();
        mapper->SetInputData(poly_data(*mesh, color));
        mapper->InterpolateScalarsBeforeMappingOn();
        return mapper;
    }
    const auto& particles = geometry.as<ParticleSet>();
    const std::size_t count = particles.points.size();
    if (count > max_meshed_spheres) {
        auto mapper = vtkSmartPointer<vtkOpenGLSphereMapper>::New();
        mapper->SetInputData(poly_data(particles, color));
        mapper->SetRadius(particles.radius);
        if (!particles.radii.empty()) mapper->SetScaleArray("radii");
        return mapper;
    }
    const int segments = std::clamp(static_cast<int>(600 / std::sqrt(static_cast<double>(count))), 12, 128);
    const vtkNew<vtkSphereSource> ball;
    ball->SetRadius(!particles.radii.empty() ? 1 : particles.radius);
    ball->SetThetaResolution(segments);
    ball->SetPhiResolution(segments / 2 + 1);
    auto mapper = vtkSmartPointer<vtkGlyph3DMapper>::New();
    mapper->SetInputData(poly_data(particles, color));
    mapper->SetSourceConnection(ball->GetOutputPort());
    mapper->SetScaling(!particles.radii.empty());
    mapper->SetScaleArray("radii");
    mapper->SetScaleModeToScaleByMagnitude();
    mapper->OrientOff();
    return mapper;
}

void set_colors(vtkMapper& mapper, const std::optional<ColorMap>& map, bool has_own) {
    mapper.SetScalarVisibility(static_cast<vtkTypeBool>(map || has_own));
    if (!map) return;
    const int colors = map->bands > 0 ? static_cast<int>(map->bands * (1024 / map->bands)) : 1024;
    const Range range = map->range.high > map->range.low ? map->range : Range{0, 1};
    const vtkNew<vtkLookupTable> table;
    table->SetNumberOfTableValues(colors);
    for (int i = 0; i < colors; ++i) {
        const Vec3 rgb = map->at_fraction(map->range.high > map->range.low
                                              ? (map->bands > 0 ? (i + 0.5) / colors : i / (colors - 1.0))
                                              : 0.5)
                             .rgb;
        table->SetTableValue(i, rgb.r, rgb.g, rgb.b);
    }
    table->SetRange(range.low, range.high);
    if (map->is_logarithmic && range.low > 0) table->SetScaleToLog10();
    const Vec3 below = map->below.value_or(Color()).rgb;
    const Vec3 above = map->above.value_or(Color()).rgb;
    table->SetBelowRangeColor(below.r, below.g, below.b, 1);
    table->SetAboveRangeColor(above.r, above.g, above.b, 1);
    table->SetUseBelowRangeColor(static_cast<vtkTypeBool>(map->below.has_value()));
    table->SetUseAboveRangeColor(static_cast<vtkTypeBool>(map->above.has_value()));
    table->BuildSpecialColors();
    const Vec3 missing = map->missing.rgb;
    table->SetNanColor(missing.r, missing.g, missing.b, 1);
    mapper.SetLookupTable(table);
    mapper.SetScalarRange(range.low, range.high);
}

}  // namespace oscar::renderers
