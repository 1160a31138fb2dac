#include "renderers/pathtracer/path_integrator.hpp"

#include "renderers/pathtracer/bounce.hpp"
#include "renderers/pathtracer/path_queue.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int max_interactions = 96;
/// A path's radiance is clamped to this multiple of white, to suppress fireflies.
constexpr float max_radiance = 12;
/// With `studio_lights`, the ambient light already includes the bounce from a floor, so the ground's indirect
/// light is scaled by this.
constexpr float studio_floor_bounce = 0.4F;

/// Returns the live lanes that do not pass through surfaces of this opacity.
LaneMask lanes_stopped_by(const Floats& opacity, Paths& paths) {
    LaneMask stop = paths.rays.live();
    if (const LaneMask may_pass = stop && opacity < 1; any_of(may_pass)) {
        // One random number serves consecutive translucent layers, so that a pixel's paths stay stratified.
        Floats& random = paths.opacity_random;
        random = choose(random < 0, paths.sample(for_opacity).x(), random);
        stop = stop && (choose_and_rescale(random, opacity) || !may_pass);
    }
    paths.opacity_random = choose(stop, -1, paths.opacity_random);
    return stop;
}

/// Adds what the paths in `lanes` have found since they were queued to the results of their slots.
void add_to_slots(const Paths& paths, const LaneMask& lanes, std::vector<PathResults>& results) {
    const Packet<std::uint32_t> slots = from_lanes(paths.slot);
    const GatheredVectors colors = gathered(paths.results.color);
    const Packet<float> coverages = from_lanes(paths.results.coverage);
    const Ints numbers = lane_numbers();
    for_each_lane(lanes, [&](int lane) {
        PathResults& home = results[slots[lane] / packet_size];
        const LaneMask own = numbers == static_cast<int>(slots[lane] % packet_size);
        add_where(own, home.color, colors.get(lane));
        home.coverage += choose(own, coverages[lane], 0);
    });
}

}  // namespace

PathIntegrator::PathIntegrator(const Scenery& scenery, EmbreeWorld& world, const PanoramaSamples& panorama)
    : scenery_(scenery),
      surfaces_(scenery, world),
      sky_(scenery),
      marcher_(surfaces_),
      direct_light_(surfaces_, marcher_.volumes, sky_, panorama),
      fog_(scenery),
      has_shadow_catchers_(std::ranges::any_of(scenery.instances, [](const Scenery::SceneInstance& object) {
          return object.instance->shows_only_shadows;
      })) {
    surfaces_.prepare_rays();
}

void PathIntegrator::trace(const PathBatch& batch, std::vector<PathResults>& results) const {
    results.clear();
    PathQueue queue;
    for (int slot = 0; slot < batch.size(); slot += packet_size) {
        Paths paths = start(batch, slot);
        extend(paths);
        advance(paths);
        results.push_back(paths.results);
        queue.push(paths);
        const bool is_last = slot + packet_size >= batch.size();
        while (queue.fills_a_packet() || (is_last && !queue.empty())) {
            Paths later = queue.pop();
            const LaneMask lanes = later.rays.live();
            advance(later);
            add_to_slots(later, lanes, results);
            queue.push(later);
        }
    }
    for (PathResults& packet : results) finish(packet);
}

Paths PathIntegrator::start(const PathBatch& batch, int first_slot) const {
    Paths paths;
    paths.slot = lane_numbers() + first_slot;
    const Ints slot = min(paths.slot, batch.size() - 1);
    const Ints place = truncated((to_floats(slot) + 0.5F) / static_cast<float>(batch.count));
    const Ints pixel = batch.count % packet_size == 0 ? batch.pixels[first_slot / batch.count]
                                                      : gather(batch.pixels.data(), place);
    const Ints x = (pixel & (PathBatch::tile_side - 1)) + batch.corner.x;
    const Ints y = (pixel >> std::countr_zero(unsigned{PathBatch::tile_side})) + batch.corner.y;
    paths.sampler = {x, y, (slot - place * batch.count) * batch.stride + batch.first};
    const SquarePoints in_pixel = paths.sampler.sample(0).xy();
    paths.screen_position = {to_floats(x) + in_pixel.x, to_floats(y) + in_pixel.y};

    Rays rays = surfaces_.camera_rays(paths.screen_position.x, paths.screen_position.y);
    if (scenery_.lens_radius > 0) {
        const SquarePoints random = paths.sampler.sample(1).xy();
        const Vectors lens = from_cylindrical(0, scenery_.lens_radius * sqrt(random.x), random.y);
        const Vectors shear = lens * Floats(1 / scenery_.focus);
        paths.lens_shear = {shear.x, shear.y};
        rays.origin = rays.origin + lens + shear * Floats(scenery_.origin_offset());
        rays.direction = rays.direction - shear;
    }
    const Floats stretch = sqrt(rays.direction.dot(rays.direction));
    paths.rays = {rays.origin, rays.direction * (1 / stretch), rays.near * stretch,
                  choose(paths.slot == slot, min(rays.far * stretch, far_away), -1)};
    paths.results.coverage = 1;
    return paths;
}

void PathIntegrator::extend(Paths& paths) const {
    Rays& rays = paths.rays;
    if (none_of(rays.live())) return;
    surfaces_.world.find_next_hits(rays, paths.hits);
    const LaneMask are_found = paths.hits.are_found();
    const Floats distance = choose(are_found, to_lanes(paths.hits.distance.data()), rays.far);
    if (!marcher_.empty())
        add_volumes(paths,
                    {rays.origin, rays.direction, rays.near, choose(paths.have_scattered(), -1, distance)});
    direct_light_.add_mirrored_lamps(paths, distance);
    sky_.absorb(paths, rays.live() && !are_found, 1);
    rays.far = choose(are_found, rays.far, -1);
}

void PathIntegrator::add_volumes(Paths& paths, const Rays& rays) const {
    const VolumeSamples seen = marcher_.march(rays);
    paths.add_unlit(rays.live(), seen.color);
    paths.scale(rays.live(), Vectors::all(1 - seen.opacity));
}

void PathIntegrator::advance(Paths& paths) const {
    while (any_of(paths.rays.live())) {
        interact(paths);
        extend(paths);
        // A queued path has no guides for the denoiser, and forgets the ghosts that it has come through.
        if (none_of(paths.rays.live() && paths.are_from_camera()) && paths.hits.passed_ghosts.empty()) return;
    }
}

void PathIntegrator::interact(Paths& paths) const {
    const SurfaceHits points = surfaces_.evaluate_hits(paths.rays, paths.hits);
    const Interactions at = interactions_at(paths, points);
    LaneMask stop = lanes_stopped_by(points.opacity, paths);
    if (has_shadow_catchers_) {
        LaneMask are_caught(false);
        paths.hits.for_each_instance(
            [&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices&) {
                if (surfaces_.instance(instance_id).shows_only_shadows) are_caught = are_caught || lanes;
            });
        are_caught = are_caught && stop && paths.show_background();
        if (any_of(are_caught)) direct_light_.catch_shadows(paths, at, are_caught);
        stop = stop && !are_caught;
    }
    const LaneMask pass = paths.rays.live() && !stop;
    paths.rays.near = choose(pass, to_lanes(paths.hits.distance.data()), paths.rays.near);

    add_unlit_surfaces(paths, points, stop);
    const LaneMask are_lit =
        stop && paths.bounces <= scenery_.shot.settings.bounces && paths.throughput.largest() > 0;
    if (any_of(are_lit)) {
        direct_light_.add_reflected(paths, at, are_lit);
        bounce(paths, points, at, are_lit);
    }
    paths.interactions = paths.interactions + 1;
    paths.rays.far = choose((pass || are_lit) && paths.interactions < max_interactions, paths.rays.far, -1);
    paths.hits.instance_id = from_lanes(choose(pass, to_lanes(paths.hits.instance_id.data()), -1));
}

Interactions PathIntegrator::interactions_at(const Paths& paths, const SurfaceHits& points) const {
    const LaneMask are_plain = points.is_plain > 0;
    // Roughen surfaces after a diffuse bounce, where sharp reflections would only make fireflies.
    const Floats alpha =
        max(points.roughness * points.roughness, choose(paths.have_scattered(), 0.2F, 0.002F));
    const Floats shortfall = max(0.01F - points.normal.dot(points.view_direction), 0);
    const Vectors normal =
        choose(shortfall > 0, (points.normal + points.view_direction * shortfall).unit(), points.normal);
    Interactions at{.position = points.position,
                    .facets = {normal, points.view_direction, alpha},
                    .diffuse = points.color,
                    .have_highlights = are_plain && points.is_ground == 0 && !paths.have_scattered(),
                    .are_inside = paths.inside == to_lanes(paths.hits.instance_id.data())};
    if (all_of(are_plain)) return at;
    const Reflectance lobes(points);
    at.diffuse = choose(are_plain, at.diffuse, lobes.diffuse);
    at.specular = choose(are_plain, at.specular, lobes.specular);
    at.transmitted = choose(are_plain, at.transmitted, lobes.transmitted);
    return at;
}

void PathIntegrator::add_unlit_surfaces(Paths& paths, const SurfaceHits& points,
                                        const LaneMask& lanes) const {
    if (const LaneMask on_ground = lanes && points.is_ground > 0; any_of(on_ground)) {
        const Floats fade = ground_fade(sqrt(points.position.dot(points.position)), scenery_);
        sky_.absorb(paths, on_ground && !paths.have_scattered() && fade > 0, fade);
        if (scenery_.shot.studio_lights)
            paths.scale(on_ground && paths.have_scattered(), Vec3f(studio_floor_bounce));
    }
    PathResults& results = paths.results;
    const LaneMask direct = lanes && paths.are_from_camera();
    if (any_of(direct)) {
        add_fog(paths, points, direct);
        add_where(direct, results.albedo, paths.throughput * points.color);
        results.normal = choose(direct, points.normal, results.normal);
        results.depth = choose(direct, abs(points.position.z), results.depth);
    }
    const Vectors emission = paths.throughput * points.color * points.emission;
    add_where(direct, results.emission, emission);
    add_where(lanes && !direct, results.color, emission);
}

void PathIntegrator::add_fog(Paths& paths, const SurfaceHits& points, const LaneMask& lanes) const {
    Packet<float> amounts = from_lanes(points.depth_cue);
    if (fog_.is_on())
        for_each_lane(lanes, [&](int lane) { amounts[lane] = fog_.at(points.position.lane(lane)); });
    const Floats fog = to_lanes(amounts.data());
    if (!fog_.color()) return sky_.absorb(paths, lanes && fog > 0, fog);
    paths.add_unlit(lanes, Vectors(*fog_.color()) * fog);
    paths.scale(lanes, Vectors::all(1 - fog));
}

void PathIntegrator::finish(PathResults& results) const {
    Vectors color = choose(results.color.l1_norm() < far_away, results.color, Vec3f(0));
    // Blurred emission needs its full energy. Sharp emission is clamped, or its edges would alias.
    const bool is_blurred = scenery_.lens_radius > 0 || scenery_.shot.camera.shutter > 0;
    if (!is_blurred) color = color + results.emission;
    color = color * (max_radiance / max(color.largest(), max_radiance));
    results.color = is_blurred ? color + results.emission : color;
    results.albedo = min(results.albedo, Vec3f(max_radiance));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
