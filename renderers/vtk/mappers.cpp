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

namespace oscar {
namespace {

/// The same with a point for each corner, since VTK has colours and texture coordinates at points only.
Geometry with_own_corners(Geometry geometry) {
    std::vector<Vec3f> points;
    std::vector<Vec3f> normals;
    std::vector<Triangle> triangles(geometry.triangles->size());
    for (std::uint32_t i = 0; i < 3 * triangles.size(); ++i) {
        triangles[i / 3][i % 3] = i;
        points.push_back((*geometry.points)[(*geometry.triangles)[i / 3][i % 3]]);
        if (geometry.normals)
            normals.push_back((*geometry.normals)[(*geometry.normal_corners)[i / 3][i % 3]]);
    }
    geometry.points = share(std::move(points));
    geometry.triangles = geometry.normal_corners = share(std::move(triangles));
    if (geometry.normals) geometry.normals = share(std::move(normals));
    return geometry;
}

/// Impostors are quick but not true in perspective, so they stand in only for spheres too many to be large.
constexpr std::size_t most_meshed_spheres = 20'000;

/// The items at `places`, or all of them.
template <class T>
vtkSmartPointer<vtkFloatArray> float_array(const std::vector<T>& items,
                                           const std::vector<std::uint32_t>& places = {}) {
    constexpr int width = sizeof(T) / sizeof(std::uint32_t);
    auto array = vtkSmartPointer<vtkFloatArray>::New();
    array->SetNumberOfComponents(width);
    array->SetNumberOfTuples(places.empty() ? std::ssize(items) : std::ssize(places));
    for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) {
        std::memcpy(array->GetPointer(i * width), &items[places.empty() ? i : places[i]], sizeof(T));
    }
    return array;
}

/// VTK wants one normal for each point, so points on creases are doubled. This gives the point of each
/// normal.
std::vector<std::uint32_t> points_of_normals(const Geometry& geometry) {
    std::vector<std::uint32_t> points(geometry.normals ? geometry.normals->size() : 0);
    for (std::size_t i = 0; geometry.normals && i < geometry.triangles->size(); ++i) {
        for (int corner = 0; corner < 3; ++corner)
            points[(*geometry.normal_corners)[i][corner]] = (*geometry.triangles)[i][corner];
    }
    return points;
}

void add_paint(vtkPolyData& data, const Geometry& geometry, const Color& beneath) {
    if (geometry.texture && geometry.uvs) data.GetPointData()->SetTCoords(float_array(*geometry.uvs));
    if (!geometry.colors) return;
    const vtkNew<vtkUnsignedCharArray> colors;
    colors->SetNumberOfComponents(3);
    for (const Rgba& own : *geometry.colors) {
        const glm::u8vec3 mixed(glm::mix(beneath.rgb * 255.0, Vec3(own), own.a / 255.0) + 0.5);
        colors->InsertNextTypedTuple(&mixed.r);
    }
    data.GetPointData()->SetScalars(colors);
}

vtkSmartPointer<vtkPolyData> poly_data(const Geometry& given, const Color& color) {
    const bool is_painted = given.fields.empty() && (given.colors || given.texture);
    const Geometry geometry = is_painted && given.triangles ? with_own_corners(given) : given;
    auto data = vtkSmartPointer<vtkPolyData>::New();
    const std::vector<std::uint32_t> places = points_of_normals(geometry);
    const vtkNew<vtkPoints> points;
    points->SetData(float_array(*geometry.points, places));
    data->SetPoints(points);
    const vtkNew<vtkCellArray> cells;
    if (geometry.triangles) {
        for (const Triangle& corners : *(geometry.normals ? geometry.normal_corners : geometry.triangles)) {
            cells->InsertNextCell({corners[0], corners[1], corners[2]});
        }
        data->SetPolys(cells);
    } else {
        // Without cells, points have no bounds and are silently not drawn.
        for (vtkIdType point = 0; point < points->GetNumberOfPoints(); ++point)
            cells->InsertNextCell({point});
        data->SetVerts(cells);
    }
    if (geometry.normals) data->GetPointData()->SetNormals(float_array(*geometry.normals));
    if (geometry.radii && !geometry.triangles) {
        const auto radii = float_array(*geometry.radii);
        radii->SetName("radii");
        data->GetPointData()->AddArray(radii);
    }
    if (is_painted) add_paint(*data, geometry, color);
    if (geometry.fields.empty()) return data;
    if (const Field& field = geometry.fields[0]; field.info.on_cells) {
        data->GetCellData()->SetScalars(float_array(*field.values));
    } else {
        data->GetPointData()->SetScalars(float_array(*field.values, places));
    }
    return data;
}

}  // namespace

Geometry mirrored(Geometry geometry) {
    const auto change = []<class T>(Shared<T>& items, const auto& alter) {
        if (!items) return;
        std::vector<T> changed = *items;
        for (std::size_t i = 0; i < changed.size(); ++i) alter(changed, i);
        items = share(std::move(changed));
    };
    const auto swap_corners = [](auto& corners, std::size_t i) {
        if (i % 3 == 2) std::swap(corners[i - 1], corners[i]);
    };
    for (Shared<Vec3f>* vectors : {&geometry.points, &geometry.normals})
        change(*vectors, [](auto& all, std::size_t i) { all[i].x = -all[i].x; });
    for (Shared<Triangle>* faces : {&geometry.triangles, &geometry.normal_corners})
        change(*faces, [](auto& all, std::size_t i) { std::swap(all[i][1], all[i][2]); });
    change(geometry.uvs, swap_corners);
    if (geometry.triangles) change(geometry.colors, swap_corners);
    return geometry;
}

vtkSmartPointer<vtkTexture> texture_for(const Geometry& geometry) {
    if (!geometry.texture || !geometry.uvs) return nullptr;
    const Image& picture = geometry.texture->picture();
    const vtkNew<vtkImageData> image;
    image->SetDimensions(picture.size.width, picture.size.height, 1);
    const int channels = geometry.texture->is_see_through() ? 4 : 3;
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
    const std::size_t count = geometry.points->size();
    if (geometry.triangles) {
        auto mapper = vtkSmartPointer<vtkPolyDataMapper>::New();
        mapper->SetInputData(poly_data(geometry, color));
        mapper->InterpolateScalarsBeforeMappingOn();
        return mapper;
    }
    if (count > most_meshed_spheres) {
        auto mapper = vtkSmartPointer<vtkOpenGLSphereMapper>::New();
        mapper->SetInputData(poly_data(geometry, color));
        mapper->SetRadius(geometry.radius);
        if (geometry.radii) mapper->SetScaleArray("radii");
        return mapper;
    }
    const int segments = std::clamp(static_cast<int>(600 / std::sqrt(static_cast<double>(count))), 12, 128);
    const vtkNew<vtkSphereSource> ball;
    ball->SetRadius(geometry.radii ? 1 : geometry.radius);
    ball->SetThetaResolution(segments);
    ball->SetPhiResolution(segments / 2 + 1);
    auto mapper = vtkSmartPointer<vtkGlyph3DMapper>::New();
    mapper->SetInputData(poly_data(geometry, color));
    mapper->SetSourceConnection(ball->GetOutputPort());
    mapper->SetScaling(geometry.radii != nullptr);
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

}  // namespace oscar
