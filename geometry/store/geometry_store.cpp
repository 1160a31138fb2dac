#include "geometry/store/geometry_store.hpp"

#include <algorithm>
#include <chrono>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/cache_pruning.hpp"
#include "base/notices.hpp"
#include "geometry/blending/blend.hpp"
#include "geometry/recipes/shape_source.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/stored_geometry.hpp"

namespace oscar::geometry {
namespace {

/// How many operations there are up to the last cache point, or 0.
std::size_t count_to_cache_point(std::span<const Operation> operations) {
    std::size_t count = operations.size();
    while (count > 0 && !operations[count - 1].type().traits.is_cache_point) --count;
    return count;
}

}  // namespace

GeometryStore::GeometryStore(DataProvider& data, const std::string& cache, Notices& notices)
    : data_(data),
      notices_(notices),
      indexes_(cache, cache_section::indexes, notices),
      disk_cache_(cache, cache_section::geometry, notices),
      cache_(limits_for(2)),
      surveyed_({.always_held = 0, .max_held = max_held_steps, .max_bytes = memory_budget() / 32}),
      reference_steps_({.always_held = 4, .max_held = 16}),
      nearby_steps_(limits_for(10)) {}

GeometryStore::~GeometryStore() = default;

Digest GeometryStore::run_key(const Recipe& recipe) {
    const RunSource& run = *recipe.run();
    const StepSource& data = steps_of(run);
    ArchiveWriter steps;
    const std::vector<StepWeight> weights = step_weights(run);
    for (const StepWeight& one : weights) steps(step_key(run, run.data, one.step), one.weight);
    if (weights.size() > 1) {
        const bool has_first_bonds = run.cohesion.bonds == Cohesion::Bonds::of_first_step;
        const std::optional<std::size_t> other =
            has_first_bonds ? run.preparation.first_step : third_step(run, data.moment(run.time).step);
        steps(run.cohesion, other ? data.step_key(*other, run.preparation.wanted_fields) : Digest());
    }
    if (any_operation(recipe.operations, &OperationTraits::needs_history)) {
        const std::vector<double> times = history_of(recipe, 0).times;
        for (std::size_t step = 0; step < times.size(); ++step)
            steps(data.step_key(step, run.preparation.wanted_fields), times[step]);
        steps(run.time);
    }
    if (any_reads_time(recipe.operations)) steps(run.time);
    return hash_of(preparation_key(run), steps.bytes);
}

Digest GeometryStore::key(const Recipe& recipe) {
    ArchiveWriter archive;
    archive(static_cast<std::uint8_t>(recipe.source.index()));
    if (const CompoundSource* compound = recipe.compound()) {
        archive(compound->kind);
        for (const Operand& one : compound->operands) archive(key(one.recipe), one.placement, one.color);
    } else if (recipe.run() != nullptr) {
        archive(run_key(recipe));
    } else if (const ShapeSource& shape = *recipe.shape(); shape.type().key != nullptr) {
        archive(shape.type().id, shape.type().key(shape.get(), *this));
    } else {
        archive(shape);
    }
    archive(operations_key(recipe.operations, file_shapes.get()));
    return hash_bytes(archive.bytes);
}

Geometry GeometryStore::build_from_shapes(const Recipe& recipe) {
    constexpr std::size_t shapes_kept_for_cuts = 8;
    const std::size_t done = count_to_cache_point(recipe.operations);
    Geometry geometry;
    if (done > 0) {
        Recipe start = recipe;
        start.operations.resize(done - 1);
        geometry = *stages_.get(hash_bytes("shapes"), shapes_kept_for_cuts, key(start),
                                [&] { return *build(start); });
    } else if (const CompoundSource* compound = recipe.compound()) {
        std::vector<GeometryPtr> operands(compound->operands.size());
        std::ranges::transform(compound->operands, operands.begin(),
                               [&](const Operand& one) { return build(one.recipe); });
        geometry = compound_shape(*compound, operands);
    } else {
        geometry = recipe.shape()->type().build(recipe.shape()->get(), *this);
    }
    const OperationContext context{.files = file_shapes.get()};
    for (const Operation& operation : std::span(recipe.operations).subspan(done))
        geometry = apply_operation(operation, std::move(geometry), context);
    return geometry;
}

Geometry GeometryStore::load_or_build(const Recipe& recipe, const Digest& key) {
    const auto make = [&] {
        return recipe.run() != nullptr ? build_from_run(recipe) : build_from_shapes(recipe);
    };
    if (recipe.operations.empty() && recipe.compound() == nullptr) return make();
    const Digest stored_key = hash_of(build_identity(), key);
    if (const std::optional<std::string> stored = disk_cache_.find(stored_key))
        return unpack_geometry(*stored);
    const auto began = std::chrono::steady_clock::now();
    Geometry made = make();
    // Only what takes ten times as long to make as to write is worth the disk space.
    constexpr double min_seconds = 0.02;
    constexpr double bytes_per_second = 100e6;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    if (!disk_cache_.is_writable() ||
        taken.count() < min_seconds + static_cast<double>(made.bytes()) / bytes_per_second)
        return made;
    if (const std::optional<std::string> packed = pack_geometry(made)) disk_cache_.store(stored_key, *packed);
    return made;
}

GeometryPtr GeometryStore::build(const Recipe& recipe) {
    const std::vector<Operation>& operations = recipe.operations;
    if (recipe.run() != nullptr && !operations.empty() && operations.back().type().traits.is_cache_point)
        return cached_stage(recipe, operations.size());
    const Digest own_key = key(recipe);
    return cache_.get(own_key, [&] { return load_or_build(recipe, own_key); });
}

History GeometryStore::history_of(Recipe recipe, std::size_t count) {
    const StepSource& data = steps_of(*recipe.run());
    const Moment moment = data.moment(recipe.run()->time);
    History history{.now = recipe.run()->time,
                    .times = data.first_times(moment.step + (moment.fraction > 0 ? 2 : 1))};
    recipe.operations.resize(count);
    const auto at = [recipe](double time) {
        Recipe then = recipe;
        then.run()->time = time;
        return then;
    };
    history.at = [this, at](double time) { return build(at(time)); };
    history.key_at = [this, at](double time) { return key(at(time)); };
    return history;
}

GeometryPtr GeometryStore::cached_stage(const Recipe& recipe, std::size_t count, std::size_t needed) {
    Recipe start = recipe;
    start.operations.resize(count);
    const Digest own_key = key(start);
    return stages_.get(stage_of(*start.run(), start.operations), needed, own_key,
                       [&] { return load_or_build(start, own_key); });
}

GeometryPtr GeometryStore::last_cached_stage(const Recipe& recipe) {
    const std::size_t count = count_to_cache_point(recipe.operations);
    return count > 0 ? cached_stage(recipe, count)
                     : prepared_step(*recipe.run(), step_weights(*recipe.run())[0].step);
}

std::optional<Geometry> GeometryStore::blended_results(const Recipe& recipe, std::size_t count) {
    const RunSource& run = *recipe.run();
    const std::vector<StepWeight> weights = step_weights(run);
    if (weights.size() != 2 || run.smoothing > 0 || !run.cohesion.displacement.empty()) return std::nullopt;
    const std::size_t earlier = std::min(weights[0].step, weights[1].step);
    const std::vector<double> times = steps_of(run).first_times(earlier + 2);
    // A slice that moves starts from both steps again at each frame.
    const std::span operations = std::span(recipe.operations).first(count);
    stages_.keep(stage_of(run, operations.first(count_to_cache_point(operations.first(count - 1)))), 2);
    // In order of time, so that the earlier of the two is the one that the next step pushes out.
    std::array<GeometryPtr, 2> results;
    Recipe at_step = recipe;
    for (std::size_t i = 0; i < 2; ++i) {
        at_step.run()->time = times[earlier + i];
        results.at(i) = cached_stage(at_step, count, 2);
    }
    if (!blend_linearly(*results[0], *results[1])) return std::nullopt;
    return blend_in_order(*results.at(weights[0].step - earlier), *results.at(weights[1].step - earlier),
                          weights[1].weight);
}

Geometry GeometryStore::build_from_run(const Recipe& recipe) {
    const std::vector<Operation>& operations = recipe.operations;
    std::size_t done =
        count_to_cache_point(std::span(operations).first(std::max<std::size_t>(operations.size(), 1) - 1));
    std::optional<Geometry> start;
    if (const std::size_t count = count_for_steps(operations); count > done) {
        start = blended_results(recipe, count);
        if (start) done = count;
    }
    if (!start) start = done > 0 ? *cached_stage(recipe, done) : blended_steps(*recipe.run());
    Geometry geometry = std::move(*start);
    // Particles keep the mark until they are drawn, so that a solvent which is not selected gets no notice.
    bool shows_held = false;
    const auto look_for_held = [&](bool is_last) {
        std::vector<Field>& fields = geometry.common().fields;
        if (fields.empty() || fields.back().info.name != held_field) return;
        shows_held = std::ranges::count(fields.back().values, 1) > 0;
        if (is_last || !geometry.is<ParticleSet>()) fields.pop_back();
    };
    try {
        for (; done < operations.size(); ++done) {
            look_for_held(false);
            geometry =
                apply_operation(operations[done], std::move(geometry),
                                {.files = file_shapes.get(), .time = recipe.run()->time, .history = [&] {
                                     return history_of(recipe, done);
                                 }});
        }
    } catch (Error& error) {
        if (!error.location.known())
            error.location = steps_of(*recipe.run()).step_location(step_weights(*recipe.run())[0].step);
        throw;
    }
    look_for_held(true);
    if (shows_held)
        notices_.note(
            Diagnostic("some steps are too far apart to tell how things moved in between, so there the "
                       "nearer step is shown")
                .in_file(recipe.run()->data.files.at(0))
                .hint("for smooth motion, have the simulation write more often"));
    return geometry;
}

}  // namespace oscar::geometry
