#include "formats/takes/take_schema.hpp"

namespace oscar::formats {

// Values that are stored raw.

void schema(FieldCodec& codec, Vec2& vector) {
    codec.raw(vector);
}

void schema(FieldCodec& codec, Vec3& vector) {
    codec.raw(vector);
}

void schema(FieldCodec& codec, Mat3& matrix) {
    codec.raw(matrix);
}

void schema(FieldCodec& codec, Mat4& matrix) {
    codec.raw(matrix);
}

void schema(FieldCodec& codec, Color& color) {
    codec.raw(color.rgb);
}

void schema(FieldCodec& codec, Range& range) {
    codec.raw(range.low, range.high);
}

void schema(FieldCodec& codec, Bounds& bounds) {
    codec.raw(bounds.low, bounds.high);
}

void schema(FieldCodec& codec, Size& size) {
    codec.raw(size.width, size.height);
}

void schema(FieldCodec& codec, Digest& hash) {
    codec.raw(hash.high, hash.low);
}

// Materials.

void schema(FieldCodec& field, PictureName& picture) {
    field(1, picture.path);
    field(2, picture.hash);
}

void schema(FieldCodec& field, ColorMap& map) {
    field(1, map.stops);
    field(2, map.range);
    field(3, map.is_logarithmic);
    field(4, map.bands);
    field(5, map.below);
    field(6, map.above);
    field(7, map.missing);
}

void schema(FieldCodec& field, Finish& finish) {
    field(1, finish.metal);
    field(2, finish.roughness);
    field(3, finish.gloss);
    field(4, finish.glass);
    field(5, finish.ior);
    field(6, finish.emission);
    field(7, finish.bump);
    field(8, finish.program);
}

void schema(FieldCodec& codec, VolumeLighting& lighting) {
    using enum VolumeLighting;
    codec.choice(lighting, std::array{none, surfaces, scattering});
}

void schema(FieldCodec& field, TransferFunction& transfer_function) {
    field(1, transfer_function.opacities);
    field(2, transfer_function.thickness);
    field(3, transfer_function.lighting);
}

void schema(FieldCodec& field, Material& material) {
    field(1, material.color);
    field(2, material.opacity);
    field(3, material.color_map);
    field(4, material.finish);
    field(5, material.transfer_function);
    field(6, material.ghost);
    field(7, material.pixel_width);
}

// Overlays.

void schema(FieldCodec& field, overlay::Words& words) {
    field(1, words.text);
    field(2, words.has_markup);
}

void schema(FieldCodec& field, overlay::Clock& clock) {
    field(1, clock.value);
    field(2, clock.decimals);
    field(3, clock.widest);
    field(4, clock.unit);
}

void schema(FieldCodec& field, overlay::Label& label) {
    field(1, label.words);
    field(2, label.clock);
    field(3, label.target);
    field(4, label.offset);
}

void schema(FieldCodec& field, overlay::Legend& legend) {
    field(1, legend.title);
    field(2, legend.map);
    field(3, legend.categories);
    field(4, legend.notes);
    field(5, legend.length);
}

void schema(FieldCodec& codec, overlay::Plot::Style& style) {
    using enum overlay::Plot::Style;
    codec.choice(style, std::array{lines, bars, gauges});
}

void schema(FieldCodec& field, overlay::Plot& plot) {
    field(1, plot.style);
    field(2, plot.title);
    field(3, plot.x_title);
    field(4, plot.colors);
    field(5, plot.x_range);
    field(6, plot.y_range);
    field(7, plot.size);
    field(8, plot.times);
    field(9, plot.shows_future);
    field(10, plot.is_logarithmic);
}

void schema(FieldCodec& field, overlay::ScaleBar& bar) {
    field(1, bar.length);
    field(2, bar.factor);
    field(3, bar.unit);
}

void schema(FieldCodec& field, overlay::Axes& axes) {
    field(1, axes.names);
}

void schema(FieldCodec& field, overlay::Picture& picture) {
    field(1, picture.path);
    field(2, picture.aspect);
}

void schema(FieldCodec& field, overlay::Card& card) {
    field(1, card.title);
    field(2, card.subtitle);
}

void schema(FieldCodec& field, overlay::Roll& roll) {
    field(1, roll.rows);
    field(2, roll.progress);
}

void schema(FieldCodec& codec, overlay::Content& content) {
    codec.one_of<overlay::Label, overlay::Legend, overlay::Plot, overlay::ScaleBar, overlay::Axes,
                 overlay::Picture, overlay::Card, overlay::Roll>(content);
}

void schema(FieldCodec& codec, Anchor& corner) {
    using enum Anchor;
    codec.choice(
        corner, std::array{top_left, top, top_right, bottom_left, bottom, bottom_right, center, left, right});
}

void schema(FieldCodec& field, Overlay& item) {
    field(1, item.identity);
    field(2, item.content);
    field(3, item.corner);
    field(4, item.position);
    field(5, item.height);
    field(6, item.font);
    field(7, item.color);
    field(8, item.plate_color);
    field(9, item.has_plate);
    field(10, item.opacity);
}

// Shots.

/// A take keeps only the size. Version 1 used the other numbers up to 12.
void schema(FieldCodec& field, RenderSettings& settings) {
    field(2, settings.size);
}

void schema(FieldCodec& field, Camera& camera) {
    field(1, camera.identity);
    field(2, camera.position);
    field(3, camera.focal_point);
    field(4, camera.up);
    field(5, camera.view_angle);
    field(6, camera.clipping);
    field(7, camera.is_orthographic);
    field(8, camera.shutter);
    field(9, camera.aperture);
    field(10, camera.focus);
    field(11, camera.has_caps);
}

void schema(FieldCodec& codec, LightKind& kind) {
    using enum LightKind;
    codec.choice(kind, std::array{distant, point, spot, area});
}

void schema(FieldCodec& field, Light& light) {
    field(1, light.identity);
    field(2, light.to_light);
    field(3, light.color);
    field(4, light.intensity);
    field(5, light.kind);
    field(6, light.position);
    field(7, light.reference_distance);
    field(8, light.size);
    field(9, light.cone);
}

void schema(FieldCodec& field, Environment& environment) {
    field(1, environment.panorama);
    field(2, environment.color);
    field(3, environment.intensity);
    field(4, environment.rotation);
    field(5, environment.is_backdrop);
}

void schema(FieldCodec& field, Fog& fog) {
    field(1, fog.start);
    field(2, fog.half_distance);
    field(3, fog.color);
}

/// Number 3 was the recipe, in version 1.
void schema(FieldCodec& field, Instance& instance) {
    field(1, instance.identity);
    field(2, instance.transform);
    field(4, instance.material);
    field(5, instance.is_ground);
    field(6, instance.shows_only_shadows);
    field(7, instance.name);
    field(8, instance.motion_path);
    field(9, instance.layer);
}

void schema(FieldCodec& field, RenderLayer& layer) {
    field(1, layer.settings);
    field(2, layer.camera);
    field(3, layer.studio_lights);
    field(4, layer.lights);
    field(5, layer.environment);
    field(6, layer.is_drawn);
}

void schema(FieldCodec& field, VideoMoment& video) {
    field(1, video.file);
    field(2, video.time);
}

/// Number 15 was for motion blur, in version 1. That is worked out when a take is played.
void schema(FieldCodec& field, Shot& shot) {
    field(1, shot.time);
    field(2, shot.settings);
    field(3, shot.camera);
    field(4, shot.other_cameras);
    field(5, shot.up);
    field(6, shot.background);
    field(7, shot.background_picture);
    field(8, shot.studio_lights);
    field(9, shot.ambient);
    field(10, shot.lights);
    field(11, shot.environment);
    field(12, shot.fog);
    field(13, shot.instances);
    field(14, shot.overlays);
    field(16, shot.background_video);
    field(17, shot.background_distance);
    field(18, shot.layers);
}

void schema(FieldCodec& field, StoredShot& stored) {
    field(1, stored.shot);
    field(2, stored.bounds);
    field(3, stored.motion);
    field(4, stored.geometry);
}

void schema(FieldCodec& field, ShotLabel& label) {
    field(1, label.time);
    field(2, label.bounds);
}

// The ending.

void schema(FieldCodec& field, Chart::Sample& sample) {
    field(1, sample.time);
    field(2, sample.position);
}

void schema(FieldCodec& field, Chart::Series& series) {
    field(1, series.name);
    field(2, series.samples);
}

void schema(FieldCodec& field, Chart& chart) {
    field(1, chart.plot);
    field(2, chart.series);
    field(3, chart.x_is_time);
    field(4, chart.categories);
}

void schema(FieldCodec& field, TakeEnding& ending) {
    field(1, ending.charts);
    field(2, ending.framed);
    field(3, ending.fps);
    field(4, ending.was_live);
}

// Geometry.

void schema(FieldCodec& codec, Tracking& tracking) {
    using enum Tracking;
    codec.choice(tracking, std::array{none, by_row, by_id});
}

void schema(FieldCodec& field, PeriodicCell& cell) {
    field(1, cell.corner);
    field(2, cell.edges);
    field(3, cell.wraps);
}

void schema(FieldCodec& codec, FieldKind& kind) {
    using enum FieldKind;
    codec.choice(kind, std::array{continuous, category, identifier, direction, color});
}

void schema(FieldCodec& field, FieldInfo& info) {
    field(1, info.name);
    field(2, info.on_cells);
    field(3, info.range);
    field(4, info.components);
    field(5, info.categories);
    field(6, info.kind);
    field(7, info.levels);
}

void schema(FieldCodec& field, StoredGeometry& geometry) {
    field(1, geometry.origin);
    field(2, geometry.is_cut_from_solids);
    field(3, geometry.radius);
    field(4, geometry.stick_radius);
    field(5, geometry.tracking);
    field(6, geometry.cell);
    field(7, geometry.field);
    field(8, geometry.grid);
    field(9, geometry.is_lattice);
    field(10, geometry.texture_size);
    field(11, geometry.points);
    field(12, geometry.triangles);
    field(13, geometry.normals);
    field(14, geometry.normal_corners);
    field(15, geometry.uvs);
    field(16, geometry.colors);
    field(17, geometry.radii);
    field(18, geometry.bonds);
    field(19, geometry.molecules);
    field(20, geometry.ids);
    field(21, geometry.values);
    field(22, geometry.texture);
    field(23, geometry.is_see_through);
}

}  // namespace oscar::formats
