// How the store reads, prepares and blends the steps of a run.

#include <algorithm>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "geometry/blending/blend.hpp"
#include "geometry/blending/molecule_motion.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::geometry {

std::vector<GeometryStore::StepWeight> GeometryStore::step_weights(const RunSource& run) {
    const StepSource& data = steps_of(run);
    const Moment moment = data.moment(run.time);
    const double fraction = run.blends_steps ? moment.fraction : 0;
    std::vector<StepWeight> weights{{moment.step + (fraction > 0.5 ? 1 : 0), 0}};
    const auto add_window = [&](std::size_t middle, double weight) {
        // The triangular window narrows towards the ends of the run, so that it never leans to one side.
        const std::size_t half_width =
            std::min<std::size_t>({run.smoothing, middle, data.step_count() - 1 - middle});
        const auto height = static_cast<double>(half_width + 1);
        for (std::size_t step = middle - half_width; step <= middle + half_width; ++step) {
            auto known = std::find_if(weights.begin(), weights.end(),
                                      [&](const StepWeight& one) { return one.step == step; });
            if (known == weights.end()) known = weights.insert(known, {step, 0});
            known->weight += weight *
                             (height - std::abs(static_cast<double>(step) - static_cast<double>(middle))) /
                             (height * height);
        }
    };
    add_window(moment.step, 1 - fraction);
    if (fraction > 0) add_window(moment.step + 1, fraction);
    return weights;
}

Digest GeometryStore::preparation_key(const RunSource& run) {
    const Preparation& how = run.preparation;
    OSCAR_ASSERT(!any_reads_time(how.operations), "a step is prepared once, whatever the time");
    const auto key_of = [&](const DataName& data, std::size_t step) {
        return data.is_empty() ? Digest() : step_key(run, data, step);
    };
    const Digest references =
        how.operations.empty()
            ? Digest()
            : hash_of(key_of(run.data, how.first_step),
                      key_of(how.reference.is_empty() ? run.data : how.reference, how.reference_step));
    return hash_of(run.format, how.wanted_fields, key_of(how.topology, 0),
                   operations_key(how.operations, file_shapes.get()), references);
}

Digest GeometryStore::step_key(const RunSource& run, const DataName& data, std::size_t step) {
    const StepSource& steps = data_.steps(run.format, data);
    const std::size_t reach =
        std::min({reach_of(run.preparation.operations), step, steps.step_count() - 1 - step});
    if (reach == 0) return steps.step_key(step, run.preparation.wanted_fields);
    ArchiveWriter keys;
    for (std::size_t near = step - reach; near <= step + reach; ++near)
        keys(steps.step_key(near, run.preparation.wanted_fields));
    return hash_bytes(keys.bytes);
}

std::optional<std::size_t> GeometryStore::third_step(const RunSource& run, std::size_t step) {
    if (!run.cohesion.reads_third_step || steps_of(run).step_count() < 3) return std::nullopt;
    return step > 0 ? step - 1 : 2;
}

GeometryPtr GeometryStore::reference_step(const RunSource& run, const DataName& data, std::size_t step,
                                          std::size_t count) {
    const Digest key = hash_of(preparation_key(run), data, step, count);
    return reference_steps_.get(key, [&] { return prepare(run, data, step, count); });
}

std::vector<GeometryPtr> GeometryStore::nearby_steps(const RunSource& run, const DataName& data,
                                                     std::size_t step, std::size_t count, std::size_t reach) {
    const StepSource& steps = data_.steps(run.format, data);
    const Digest preparation = preparation_key(run);
    reach = std::min({reach, step, steps.step_count() - 1 - step});
    std::vector<GeometryPtr> found;
    for (std::size_t near = step - reach; near <= step + reach; ++near)
        found.push_back(nearby_steps_.get(
            hash_of(preparation, steps.step_key(near, run.preparation.wanted_fields), count),
            [&] { return prepare(run, data, near, count); }));
    return found;
}

Geometry GeometryStore::read_with_topology(const RunSource& run, const DataName& data, std::size_t step) {
    const Preparation& how = run.preparation;
    Geometry geometry = data_.steps(run.format, data).read_step(step, how.wanted_fields);
    if (how.topology.is_empty()) return geometry;
    const StepSource& names = data_.steps(run.format, how.topology);
    const GeometryPtr topology =
        reference_steps_.get(hash_of(names.step_key(0, how.wanted_fields), how.wanted_fields),
                             [&] { return names.read_step(0, how.wanted_fields); });
    if (data != run.data && topology->common().points.size() != geometry.common().points.size())
        return geometry;
    return with_topology(std::move(geometry).as<ParticleSet>(), topology->as<ParticleSet>());
}

Geometry GeometryStore::prepare(const RunSource& run, const DataName& data, std::size_t step,
                                std::size_t count) {
    const Preparation& how = run.preparation;
    const DataName& reference_data = how.reference.is_empty() ? run.data : how.reference;
    try {
        // An operation that reads the steps around this one finds its own input among them.
        std::size_t done = 0;
        for (std::size_t i = 0; i < count; ++i) done = how.operations[i].type().traits.reach > 0 ? i : done;
        std::vector<GeometryPtr> nearby;
        if (done > 0) nearby = nearby_steps(run, data, step, done, how.operations[done].type().traits.reach);
        Geometry geometry = done > 0 ? *nearby[nearby.size() / 2] : read_with_topology(run, data, step);
        for (; done < count; ++done) {
            const auto first = [&] {
                return data != run.data || step == how.first_step
                           ? nullptr
                           : reference_step(run, data, how.first_step, done + 1);
            };
            const auto reference = [&] {
                return data == reference_data && step == how.reference_step
                           ? nullptr
                           : reference_step(run, reference_data, how.reference_step, done + 1);
            };
            geometry = apply_operation(how.operations[done], std::move(geometry),
                                       {.files = file_shapes.get(),
                                        .first_step = first,
                                        .reference_step = reference,
                                        .nearby_steps = [&] { return nearby; }});
        }
        return geometry;
    } catch (Error& error) {
        error.locate_if_unknown(data_.steps(run.format, data).step_location(step));
        throw;
    }
}

GeometryPtr GeometryStore::prepared_step(const RunSource& run, std::size_t step, std::size_t needed) {
    return stages_.get(stage_of(run, {}), needed,
                       hash_of(preparation_key(run), step_key(run, run.data, step)),
                       [&] { return prepare(run, run.data, step, run.preparation.operations.size()); });
}

GeometryPtr GeometryStore::bonded_step(const RunSource& run, std::size_t step) {
    const Cohesion& cohesion = run.cohesion;
    if (cohesion.bonds == Cohesion::Bonds::as_prepared) return prepared_step(run, step);
    const auto with_bonds = [&](Cache& cache, std::size_t chosen) {
        return cache.get(hash_of(preparation_key(run), step_key(run, run.data, chosen), cohesion), [&] {
            const GeometryPtr prepared = prepared_step(run, chosen);
            const auto& atoms = prepared->as<ParticleSet>();
            ParticleSet bonded{{atoms.origin, atoms.points}};
            bonded.ids = atoms.ids;
            bonded.tracking = atoms.tracking;
            bonded.bonds = bonds_to_keep(atoms, cohesion.has_elements, cohesion.bond_length);
            return Geometry(std::move(bonded));
        });
    };
    if (cohesion.bonds == Cohesion::Bonds::of_first_step) {
        GeometryPtr first = with_bonds(reference_steps_, run.preparation.first_step);
        if (same_items(first->as<ParticleSet>().ids, prepared_step(run, step)->as<ParticleSet>().ids))
            return first;
    }
    return with_bonds(nearby_steps_, step);
}

Geometry GeometryStore::blended_steps(const RunSource& run) {
    const std::vector<StepWeight> weights = step_weights(run);
    std::vector<WeightedStep> steps;
    steps.reserve(weights.size());
    for (const StepWeight& one : weights) steps.push_back({nullptr, one.weight, one.step});
    // In order of time, so that the earliest is the one that the next step pushes out. A blend may read a
    // third.
    const std::size_t first = std::ranges::min(steps, {}, &WeightedStep::number).number;
    for (std::size_t step = first; step < first + steps.size(); ++step)
        std::ranges::find(steps, step, &WeightedStep::number)->geometry =
            prepared_step(run, step, steps.size() > 1 ? steps.size() + 1 : 1);
    const std::size_t earlier = steps_of(run).moment(run.time).step;
    BlendHints hints{.are_atoms = run.cohesion.has_elements, .displacement = run.cohesion.displacement};
    if (run.cohesion.bonds != Cohesion::Bonds::none)
        hints.bonded_step = [&] { return bonded_step(run, earlier); };
    if (const std::optional<std::size_t> third = third_step(run, earlier))
        hints.third_step = [&, step = *third] { return prepared_step(run, step); };
    Blended blended = blend_steps(steps, hints);
    if (!blended.held.empty())
        blended.geometry.common().fields.push_back(Field::of(held_field, std::move(blended.held)));
    return std::move(blended.geometry);
}

}  // namespace oscar::geometry
