#include "geometry/store/geometry_store.hpp"

#include <algorithm>
#include <chrono>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/build_identity.hpp"
#include "base/cache_pruning.hpp"
#include "base/for_each_index.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/recipes/shape_source.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/blend.hpp"
#include "geometry/store/geometry_cache.hpp"
#include "geometry/store/stored_geometry.hpp"

namespace oscar::geometry {

GeometryStore::GeometryStore(DataProvider& data, const std::string& cache, Notices& notices)
    : data_(data),
      notices_(notices),
      indexes_(cache, cache_section::indexes, notices),
      disk_cache_(cache, cache_section::geometry, notices),
      cache_(std::make_unique<GeometryCache>(24 << 20, 2)),
      steps_(std::make_unique<GeometryCache>(24 << 20, 2)),
      reference_steps_(std::make_unique<GeometryCache>(0, 16)) {}

GeometryStore::~GeometryStore() = default;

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
        return data.is_empty() ? Digest() : data_.steps(run.format, data).step_key(step);
    };
    const Digest references =
        how.operations.empty()
            ? Digest()
            : hash_of(key_of(run.data, how.first_step),
                      key_of(how.reference.is_empty() ? run.data : how.reference, how.reference_step));
    return hash_of(run.format, how.wanted_fields, key_of(how.topology, 0),
                   operations_key(how.operations, file_shapes.get()), references);
}

Digest GeometryStore::run_key(const Recipe& recipe) {
    const RunSource& run = *recipe.run();
    const StepSource& data = steps_of(run);
    ArchiveWriter steps;
    for (const StepWeight& one : step_weights(run)) steps(data.step_key(one.step), one.weight);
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
    return cache_->get(own_key, [&] { return load_or_build(recipe, own_key); });
}

GeometryPtr GeometryStore::reference_step(const RunSource& run, const DataName& data, std::size_t step,
                                          std::size_t count) {
    const Digest key = hash_of(preparation_key(run), data, step, count);
    return reference_steps_->get(key, [&] { return prepare(run, data, step, count); });
}

Geometry GeometryStore::prepare(const RunSource& run, const DataName& data, std::size_t step,
                                std::size_t count) {
    const Preparation& how = run.preparation;
    const StepSource& steps = data_.steps(run.format, data);
    const bool is_foreign = data != run.data;
    Geometry geometry = steps.read_step(step, how.wanted_fields);
    try {
        if (!how.topology.is_empty()) {
            const StepSource& names = data_.steps(run.format, how.topology);
            const GeometryPtr topology =
                reference_steps_->get(hash_of(names.step_key(0), how.wanted_fields),
                                      [&] { return names.read_step(0, how.wanted_fields); });
            if (!is_foreign || topology->common().points.size() == geometry.common().points.size())
                geometry = with_topology(std::move(geometry).as<ParticleSet>(), topology->as<ParticleSet>());
        }
        const DataName& reference_data = how.reference.is_empty() ? run.data : how.reference;
        for (std::size_t done = 0; done < count; ++done) {
            const auto first = [&] {
                return is_foreign || step == how.first_step
                           ? nullptr
                           : reference_step(run, data, how.first_step, done + 1);
            };
            const auto reference = [&] {
                return data == reference_data && step == how.reference_step
                           ? nullptr
                           : reference_step(run, reference_data, how.reference_step, done + 1);
            };
            geometry = apply_operation(
                how.operations[done], std::move(geometry),
                {.files = file_shapes.get(), .first_step = first, .reference_step = reference});
        }
    } catch (Error& error) {
        error.locate_if_unknown(steps.step_location(step));
        throw;
    }
    return geometry;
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

Geometry GeometryStore::blended_steps(const RunSource& run) {
    const StepSource& data = steps_of(run);
    const std::vector<StepWeight> weights = step_weights(run);
    const Digest preparation = preparation_key(run);
    // The steps of two actors stay however large they are, or every frame would read them again.
    if (weights.size() > 1) steps_->always_hold(4);
    std::vector<WeightedStep> steps;
    steps.reserve(weights.size());
    for (const StepWeight& one : weights) {
        const auto make = [&] { return prepare(run, run.data, one.step, run.preparation.operations.size()); };
        steps.push_back({steps_->get(hash_of(preparation, data.step_key(one.step)), make), one.weight});
    }
    return blend_steps(steps);
}

Geometry GeometryStore::build_from_run(const Recipe& recipe) {
    const std::vector<Operation>& operations = recipe.operations;
    std::size_t done = operations.empty() ? 0 : operations.size() - 1;
    while (done > 0 && !operations[done - 1].type().traits.is_cache_point) --done;
    Recipe start = recipe;
    start.operations.resize(done);
    Geometry geometry = done > 0 ? *build(start) : blended_steps(*recipe.run());
    try {
        for (; done < operations.size(); ++done)
            geometry =
                apply_operation(operations[done], std::move(geometry),
                                {.files = file_shapes.get(), .time = recipe.run()->time, .history = [&] {
                                     return history_of(recipe, done);
                                 }});
    } catch (Error& error) {
        if (!error.location.known())
            error.location = steps_of(*recipe.run()).step_location(step_weights(*recipe.run())[0].step);
        throw;
    }
    return geometry;
}

std::shared_ptr<const GeometryStore::Survey> GeometryStore::survey(Recipe recipe, std::size_t first,
                                                                   std::size_t last, std::size_t max_steps) {
    constexpr std::size_t max_surveys = 256;
    OSCAR_ASSERT(recipe.run() != nullptr, "only a run has steps to survey");
    const StepSource& data = steps_of(*recipe.run());
    recipe.run()->smoothing = 0;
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
    for_each_index(steps.size(), [&](std::size_t i) { steps[i] = Summary::of(*build(recipes[i])); });
    Survey found;
    for (Summary& step : steps) {
        step.field_infos.resize(std::min<std::size_t>(step.field_infos.size(), 1));
        found.ranges.push_back(step.field_infos.empty() ? Range() : step.field_infos[0].range);
        found.total.add(step);
    }
    if (indexes_.is_writable() && last > first) indexes_.store(stored_key, to_bytes(found));
    return surveys_[asked] = std::make_shared<Survey>(std::move(found));
}

}  // namespace oscar::geometry
