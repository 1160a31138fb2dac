#include "geometry/store/geometry_store.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/build_identity.hpp"
#include "base/cache_pruning.hpp"
#include "base/for_each_index.hpp"
#include "base/notices.hpp"
#include "geometry/recipes/shape_source.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/stored_geometry.hpp"
#include "stage/data/field_kinds.hpp"

namespace oscar::geometry {

GeometryStore::GeometryStore(DataProvider& data, const std::string& cache, Notices& notices)
    : data_(data),
      notices_(notices),
      indexes_(cache, cache_section::indexes, notices),
      disk_cache_(cache, cache_section::geometry, notices),
      cache_({2, 96, 24 << 20}),
      steps_({2, 96, 24 << 20}),
      reference_steps_({16, 16, 0}),
      nearby_steps_({10, 96, 24 << 20}) {}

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
        steps(run.cohesion, other ? data.step_key(*other) : Digest());
    }
    if (any_operation(recipe.operations, &OperationTraits::needs_history)) {
        const std::vector<double> times = history_of(recipe, 0).times;
        for (std::size_t step = 0; step < times.size(); ++step) steps(data.step_key(step), times[step]);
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
    Geometry geometry;
    if (const CompoundSource* compound = recipe.compound()) {
        std::vector<GeometryPtr> operands(compound->operands.size());
        std::ranges::transform(compound->operands, operands.begin(),
                               [&](const Operand& one) { return build(one.recipe); });
        geometry = compound_shape(*compound, operands);
    } else {
        geometry = recipe.shape()->type().build(recipe.shape()->get(), *this);
    }
    const OperationContext context{.files = file_shapes.get()};
    for (const Operation& operation : recipe.operations)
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

Geometry GeometryStore::build_from_run(const Recipe& recipe) {
    const std::vector<Operation>& operations = recipe.operations;
    std::size_t done = operations.empty() ? 0 : operations.size() - 1;
    while (done > 0 && !operations[done - 1].type().traits.is_cache_point) --done;
    Recipe start = recipe;
    start.operations.resize(done);
    Geometry geometry = done > 0 ? *build(start) : blended_steps(*recipe.run());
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

std::shared_ptr<const GeometryStore::Survey> GeometryStore::survey(Recipe recipe, std::size_t first,
                                                                   std::size_t last, std::size_t max_steps) {
    constexpr std::size_t max_surveys = 256;
    OSCAR_ASSERT(recipe.run() != nullptr, "only a run has steps to survey");
    const StepSource& data = steps_of(*recipe.run());
    recipe.run()->smoothing = 0;
    recipe.run()->cohesion = {};
    recipe.run()->time = 0;
    const Digest asked = hash_of(recipe, first, last, max_steps);
    if (const auto known = surveys_.find(asked); known != surveys_.end()) return known->second;
    if (surveys_.size() > max_surveys) surveys_.clear();

    std::vector<Recipe> recipes(std::min(last - first + 1, max_steps), recipe);
    std::vector<Digest> keys;
    for (std::size_t i = 0; i < recipes.size(); ++i) {
        recipes[i].run()->time =
            data.times()[first + i * (last - first) / std::max<std::size_t>(recipes.size() - 1, 1)];
        keys.push_back(key(recipes[i]));
    }
    const Digest stored_key = hash_of(build_identity(), keys);
    if (const auto stored = indexes_.find(stored_key))
        return surveys_[asked] = std::make_shared<Survey>(from_bytes<Survey>(*stored));
    std::vector<Summary> steps(recipes.size());
    std::vector<std::vector<float>> categories(recipes.size());
    for_each_index(steps.size(), [&](std::size_t i) {
        const GeometryPtr built = build(recipes[i]);
        steps[i] = Summary::of(*built);
        if (const Field* shown = built->common().find_field(shown_categories))
            categories[i] = distinct_values(*shown, SIZE_MAX).value_or(std::vector<float>());
    });
    std::set<float> occurring;
    for (const std::vector<float>& own : categories) occurring.insert(own.begin(), own.end());
    Survey found{.categories = {occurring.begin(), occurring.end()}};
    for (Summary& step : steps) {
        step.field_infos.resize(std::min<std::size_t>(step.field_infos.size(), 1));
        found.ranges.push_back(step.field_infos.empty() ? Range() : step.field_infos[0].range);
        found.total.add(step);
    }
    if (indexes_.is_writable() && last > first) indexes_.store(stored_key, to_bytes(found));
    return surveys_[asked] = std::make_shared<Survey>(std::move(found));
}

}  // namespace oscar::geometry
