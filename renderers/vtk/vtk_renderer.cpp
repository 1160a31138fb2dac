#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkFloatArray.h>
#include <vtkGlyph3DMapper.h>
#include <vtkImageData.h>
#include <vtkLight.h>
#include <vtkLookupTable.h>
#include <vtkMatrix4x4.h>
#include <vtkOpenGLSphereMapper.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkSphereSource.h>
#include <vtkTexture.h>
#include <vtkUnsignedCharArray.h>

#include <vtkVersion.h>
#include <map>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/late_library.hpp"
#include "renderers/scenery.hpp"
#include "renderers/vtk/headless_window.hpp"
#include "renderers/vtk/stick_mesh.hpp"
#include "stage/color/texture.hpp"
#include "stage/renderer.hpp"

namespace oscar {
namespace {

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

bool is_in_a_mirror(const Scenery::Thing& thing) {
    return glm::determinant(Mat3(thing.transform)) < 0;
}

/// OpenGL lights a face by which way round it is seen, so a mirror must be in the geometry and not the
/// matrix.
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

vtkSmartPointer<vtkTexture> texture_for(const Geometry& geometry) {
    if (!geometry.texture || !geometry.uvs) return nullptr;
    const Image& picture = geometry.texture->picture();
    const vtkNew<vtkImageData> image;
    image->SetDimensions(picture.size.width, picture.size.height, 1);
    image->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    auto* next = static_cast<std::uint8_t*>(image->GetScalarPointer());
    for (int y = picture.size.height - 1; y >= 0; --y) {
        for (int x = 0; x < picture.size.width; ++x) next = std::copy_n(picture.pixel(x, y), 3, next);
    }
    auto texture = vtkSmartPointer<vtkTexture>::New();
    texture->SetInputData(image);
    texture->InterpolateOn();
    texture->MipmapOn();
    return texture;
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

// VTK adds light up in sRGB, not linearly. These shares make its pictures about as bright as the ray
// tracer's.
double ambient_share(const Scenery& scenery) {
    return 0.85 * linear_to_srgb((scenery.sky_light + scenery.ground_light) / 2);
}

void dress(vtkActor& actor, const Scenery::Thing& thing, const Scenery& scenery) {
    const Material& material = *thing.material;
    set_colors(*actor.GetMapper(), material.color_map, thing.geometry->colors != nullptr);
    vtkProperty& surface = *actor.GetProperty();
    surface.SetColor(material.color.rgb.r, material.color.rgb.g, material.color.rgb.b);
    surface.SetOpacity(material.opacity);
    surface.SetAmbient(ambient_share(scenery));
    surface.SetDiffuse((1 - ambient_share(scenery)) / (1 - (scenery.sky_light + scenery.ground_light) / 2));
    surface.SetSpecularColor(1, 1, 1);
    surface.SetSpecular(thing.is_ground || material.color_map ? 0 : 0.15);
    surface.SetSpecularPower(30);
    const Mat4 by_rows = glm::transpose(thing.transform * scaling({is_in_a_mirror(thing) ? -1 : 1, 1, 1}));
    const vtkNew<vtkMatrix4x4> matrix;
    matrix->DeepCopy(&by_rows[0][0]);
    actor.SetUserMatrix(matrix);
}

void set_lights_and_camera(vtkRenderer& renderer, const Scenery& scenery, double view_angle) {
    renderer.AutomaticLightCreationOff();
    renderer.RemoveAllLights();
    std::vector<Scenery::Lamp> lamps = scenery.lamps;
    if (lamps.empty())
        lamps.push_back({Vec3f(0, 0, 1), Vec3f(0)});  // with none, VTK shows everything fully lit
    for (const Scenery::Lamp& lamp : lamps) {
        const vtkNew<vtkLight> light;
        light->SetPosition(lamp.towards.x, lamp.towards.y, lamp.towards.z);
        light->SetColor(lamp.color.r, lamp.color.g, lamp.color.b);
        renderer.AddLight(light);
    }
    vtkCamera& camera = *renderer.GetActiveCamera();
    const double behind = scenery.is_orthographic ? Scenery::reach_behind : 0;
    camera.SetPosition(0, 0, behind);
    camera.SetParallelProjection(scenery.is_orthographic ? 1 : 0);
    camera.SetParallelScale(scenery.half_height);
    camera.SetFocalPoint(0, 0, -1);
    camera.SetViewUp(0, 1, 0);
    camera.SetViewAngle(view_angle);
    Range depths{1, 1};
    for (const Scenery::Thing& thing : scenery.things) {
        const Bounds own = thing.geometry->bounds().grown(thing.geometry->radius);
        const Bounds seen = own.transformed(thing.transform * translation(-thing.geometry->origin));
        depths.add(Range{-seen.high.z, -seen.low.z});
    }
    const double far = std::min((depths.high + behind) * 1.01, scenery.depths.high + behind);
    camera.SetClippingRange(
        std::max({(depths.low + behind) * 0.99, std::min(far * 1e-4, 0.01), scenery.depths.low + behind}),
        far);
}

void set_background(vtkRenderer& renderer, const Shot& shot) {
    const int height = shot.settings.size.height;
    const vtkNew<vtkImageData> column;
    column->SetDimensions(2, height, 1);  // VTK would lay a single column on its side
    column->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    for (int row = 0; row < height; ++row) {
        const glm::u8vec3 color(background_at(shot, row).rgb * 255.0 + 0.5);
        for (const int x : {0, 1})
            std::memcpy(column->GetScalarPointer(x, height - 1 - row, 0), &color, sizeof color);
    }
    if (renderer.GetBackgroundTexture() == nullptr) renderer.SetBackgroundTexture(vtkNew<vtkTexture>());
    renderer.GetBackgroundTexture()->SetInputData(column);
    renderer.GetBackgroundTexture()->SetWrap(vtkTexture::ClampToEdge);
    renderer.TexturedBackgroundOn();
}

/// Averages each block of `factor` by `factor` pixels.
Image scaled_down(const Image& large, int factor) {
    Image image({large.size.width / factor, large.size.height / factor});
    const int samples = factor * factor;
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = 0; x < image.size.width; ++x) {
            glm::ivec4 sum(samples / 2);
            for (int i = 0; i < samples; ++i) {
                const std::uint8_t* sample = large.pixel(x * factor + i % factor, y * factor + i / factor);
                sum += glm::ivec4(sample[0], sample[1], sample[2], 255);
            }
            const glm::u8vec4 color(sum / samples);
            std::copy_n(&color.r, Image::channels, image.pixel(x, y));
        }
    }
    return image;
}

class VtkRenderer final : public Renderer {
public:
    std::string version() override { return window_.driver() + vtkVersion::GetVTKVersion(); }

    Image draw(const Shot& shot, std::span<const GeometryPtr> geometry) override {
        const Scenery scenery(shot, geometry);
        // Drawn larger and scaled down, since multisampling smooths neither impostors nor transparency.
        const Size size = shot.settings.size;
        const int wanted = std::array{1, 2, 4}.at(static_cast<std::size_t>(shot.settings.quality));
        const int factor =
            std::clamp(std::min(window_.longest_side(), 8192) / std::max(size.width, size.height), 1, wanted);
        const Image large =
            window_.draw({size.width * factor, size.height * factor}, [&](vtkRenderer& renderer) {
                update_actors(renderer, scenery);
                set_background(renderer, shot);
                set_lights_and_camera(renderer, scenery, shot.camera.view_angle);
            });
        Image image = scaled_down(large, factor);
        if (!shot.background.empty()) return image;
        // VTK's alpha is wrong where things are translucent. How much white shows through is the truth.
        Shot on_white = shot;
        on_white.background = {Color{Vec3(1)}};
        const Image lighter = draw(on_white, geometry);
        for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels)
            image.pixels[at + 3] = static_cast<std::uint8_t>(
                std::clamp(255 - lighter.pixels[at + 1] + image.pixels[at + 1], 0, 255));
        return image;
    }

private:
    struct Drawn {
        GeometryPtr geometry;
        std::pair<bool, bool> form;  ///< Whether it is the sticks, and whether it is mirrored.
        Color color;                 ///< Which shows between a geometry's own.
        vtkActor* actor;             ///< The renderer owns it, so that it goes while the context is current.
    };

    void update_actors(vtkRenderer& renderer, const Scenery& scenery) {
        std::vector<std::pair<const Scenery::Thing*, bool>> pieces;
        for (const Scenery::Thing& thing : scenery.things) {
            pieces.emplace_back(&thing, false);
            if (thing.geometry->stick_count() > 0) pieces.emplace_back(&thing, true);
        }
        using Dressing = std::pair<vtkSmartPointer<vtkMapper>, vtkSmartPointer<vtkTexture>>;
        std::map<std::pair<const Geometry*, std::pair<bool, bool>>, Dressing> made;
        for (; drawn_.size() > pieces.size(); drawn_.pop_back()) renderer.RemoveActor(drawn_.back().actor);
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            if (i == drawn_.size()) {
                const vtkNew<vtkActor> actor;
                renderer.AddActor(actor);
                drawn_.push_back({nullptr, {}, {}, actor});
            }
            const Scenery::Thing& thing = *pieces[i].first;
            const std::pair form(pieces[i].second, is_in_a_mirror(thing));
            const Color color = thing.geometry->colors ? thing.material->color : Color();
            if (drawn_[i].geometry != thing.geometry || drawn_[i].form != form || drawn_[i].color != color) {
                // Those that share a geometry share its buffers.
                Dressing own;
                auto& [mapper, texture] = thing.geometry->fields.empty() && !thing.geometry->colors
                                              ? made[{thing.geometry.get(), form}]
                                              : own;
                if (mapper == nullptr) {
                    const Geometry shape = form.first ? mesh_of_sticks(*thing.geometry) : *thing.geometry;
                    mapper = mapper_for(form.second ? mirrored(shape) : shape, color);
                    texture = texture_for(*thing.geometry);
                }
                drawn_[i].actor->SetMapper(mapper);
                drawn_[i].actor->SetTexture(texture);
            }
            drawn_[i].color = color;
            drawn_[i].geometry = thing.geometry;
            drawn_[i].form = form;
            dress(*drawn_[i].actor, thing, scenery);
        }
    }

    HeadlessWindow window_;
    std::vector<Drawn> drawn_;
};

}  // namespace

std::unique_ptr<Renderer> make_vtk_renderer() {
    return std::make_unique<VtkRenderer>();
}

OSCAR_LATE_EXPORT(make_vtk_renderer);

}  // namespace oscar
