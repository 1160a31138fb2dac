#include "renderers/pathtracer/bounce.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// Reflects or refracts paths at a microfacet. Returns the lanes that get through the surface.
LaneMask bounce_specularly(Paths& paths, const Interactions& at, const Floats& ior, const LaneMask& lanes,
                           const LaneMask& are_mirrored, const SquarePoints& random) {
    const Vectors facet = at.facets.sample_visible_normal(random);
    const Floats ratio = choose(at.are_inside, ior, 1 / ior);
    const Floats cosine = facet.dot(at.facets.view_direction);
    const Floats squared = 1 - ratio * ratio * (1 - cosine * cosine);
    const LaneMask get_through = lanes && !are_mirrored && squared >= 0;
    const Vectors refracted = facet * (ratio * cosine - sqrt(squared)) - at.facets.view_direction * ratio;
    const Vectors direction = choose(get_through, refracted.unit(), at.facets.reflect_about(facet));
    const LaneMask are_reflections = lanes && are_mirrored && !at.are_inside;

    paths.rays.direction = choose(lanes, direction, paths.rays.direction);
    paths.pdf = choose(lanes, choose(are_reflections, at.facets.pdf(direction), 0), paths.pdf);
    paths.last_event =
        choose(lanes, choose(are_reflections, Ints(was_mirrored), was_refracted), paths.last_event);
    paths.reflections = choose(are_reflections, paths.reflections + 1, paths.reflections);
    const Ints instance_ids = to_lanes(paths.hits.instance_id.data());
    paths.inside = choose(get_through, choose(at.are_inside, Ints(-1), instance_ids), paths.inside);
    return get_through;
}

void bounce_diffusely(Paths& paths, const Vectors& normal, const LaneMask& lanes,
                      const SquarePoints& random) {
    const Vectors direction = sample_cosine_hemisphere(normal, random);
    paths.rays.direction = choose(lanes, direction, paths.rays.direction);
    paths.pdf = choose(lanes, direction.dot(normal) * (1 / pi_float), paths.pdf);
    paths.last_event = choose(lanes, Ints(was_scattered), paths.last_event);
    paths.bounces = choose(lanes, paths.bounces + 1, paths.bounces);
}

/// Russian roulette. Returns the lanes that go on.
LaneMask survivors(Paths& paths, const LaneMask& lanes) {
    const LaneMask at_risk = lanes && (paths.bounces > 1 || paths.interactions > 8);
    if (none_of(at_risk)) return lanes;
    const Floats survival = min(1.5F * paths.throughput.largest(), 1);
    const LaneMask are_spared = at_risk && paths.sample(for_survival).x() < survival;
    paths.scale(are_spared, Vectors::all(1 / survival));
    return are_spared || (lanes && !at_risk);
}

}  // namespace

void bounce(Paths& paths, const SurfaceHits& points, const Interactions& at, const LaneMask& lanes) {
    const Floats diffuse_weight = at.diffuse.largest();
    const Floats other_weights = at.specular.largest() + at.transmitted.largest();
    const Floats total = diffuse_weight + other_weights;
    const LaneMask go_on = lanes && total > 0;
    SquarePoints random = paths.sample(for_direction).xy();
    const LaneMask are_diffuse = go_on && choose_and_rescale(random.x, diffuse_weight / total);
    if (any_of(are_diffuse)) bounce_diffusely(paths, at.facets.normal, are_diffuse, random);

    Vectors lobe = at.diffuse;
    LaneMask get_through(false);
    if (const LaneMask are_specular = go_on && !are_diffuse; any_of(are_specular)) {
        const LaneMask are_mirrored = choose_and_rescale(random.x, at.specular.largest() / other_weights);
        lobe = choose(are_specular, choose(are_mirrored, at.specular, at.transmitted), lobe);
        get_through = bounce_specularly(paths, at, points.ior, are_specular, are_mirrored, random);
    }
    paths.scale(go_on, lobe * (total / lobe.largest()));

    // A shading normal may send the ray to the wrong side of the geometric surface.
    Rays& rays = paths.rays;
    const LaneMask point_in = rays.direction.dot(points.geometric_normal) < 0;
    rays.direction = choose(go_on && ((point_in && !get_through) || (get_through && !point_in)),
                            mirror_image(rays.direction, points.geometric_normal), rays.direction);
    rays.origin = choose(lanes, choose(get_through, points.beneath(), points.position), rays.origin);
    rays.near = choose(lanes, 0, rays.near);
    // A direction that is not a number ends its path.
    const LaneMask are_live = survivors(paths, go_on) && rays.direction.l1_norm() < 2;
    rays.far = choose(lanes, choose(are_live, far_away, -1), rays.far);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
