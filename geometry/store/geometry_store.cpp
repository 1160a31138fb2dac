#include "geometry/store/geometry_store.hpp"

#include <algorithm>
#include <chrono>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/cache_room.hpp"
#include "base/for_each_index.hpp"
#include "geometry/meshes/texturing.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/shapes/planned_shapes.hpp"
#include "geometry/shapes/shapes.hpp"
#include "geometry/store/blend.hpp"
#include "geometry/store/geometry_cache.hpp"
#include "geometry/store/stored_geometry.hpp"
#include "geometry/surface/displacement.hpp"

namespace oscar {

GeometryStore::GeometryStore(DataProvider& data, const std::string& cache, Notices& notices)
    : data_(data),
      notices_(notices),
      indexes_(cache, shelf::indexes, notices),
      kept_(cache, shelf::geometry, notices),
      cache_(std::make_unique<GeometryCache>(24 << 20, 2)),
      steps_(std::make_unique<GeometryCache>(24 << 20, 2)),
      precedents_(std::make_unique<GeometryCache>(0, 16)) {}

GeometryStore::~GeometryStore() = default;

Geometry GeometryStore::from_take(const Operation& source) {
    const auto stored = [&](const std::string& name) { return build({.source = {source.name, {}, {name}}}); };
    if (source.words.size() == 1) return data_.stored_mesh(source.words[0]);
    return blend_stored(*stored(source.words[0]), *stored(source.words.at(1)), source.numbers.at(0));
}

std::vector<GeometryStore::Share> GeometryStore::shares_of(const Recipe& recipe) {
    const StepSource& data = steps_of(recipe);
    const Moment moment = data.moment(recipe.time);
    const double fraction = recipe.blends_steps ? moment.fraction : 0;
    std::vector<Share> shares{{moment.step + (fraction > 0.5 ? 1 : 0), 0}};
    const auto add_window = [&](std::size_t middle, double weight) {
        // It narrows towards the ends of the run, so that it never leans to one side.
        const std::size_t reach =
            std::min<std::size_t>({recipe.smoothing, middle, data.step_count() - 1 - middle});
        const auto height = static_cast<double>(reach + 1);
        for (std::size_t step = middle - reach; step <= middle + reach; ++step) {
            auto known = std::find_if(shares.begin(), shares.end(),
                                      [&](const Share& one) { return one.step == step; });
            if (known == shares.end()) known = shares.insert(known, {step, 0});
            known->weight += weight *
                             (height - std::abs(static_cast<double>(step) - static_cast<double>(middle))) /
                             (height * height);
        }
    };
    add_window(moment.step, 1 - fraction);
    if (fraction > 0) add_window(moment.step + 1, fraction);
    return shares;
}

Digest GeometryStore::key_of_preparation(const Recipe& recipe) {
    const Preparation& how = recipe.preparation;
    const auto key_of = [&](const DataName& data, std::size_t step) {
        return data.is_empty() ? Digest() : data_.steps(recipe.source.name, data).step_key(step);
    };
    const Digest precedents =
        how.operations.empty()
            ? Digest()
            : hash_of(key_of(recipe.data, how.first_step),
                      key_of(how.reference.is_empty() ? recipe.data : how.reference, how.reference_step));
    return hash_of(recipe.source, how.wanted_fields, key_of(how.topology, 0), how.operations, precedents);
}

Digest GeometryStore::key_of_operations(const Recipe& recipe) const {
    ArchiveWriter all;
    for (const Operation& one : recipe.operations)
        one.name == "texture" ? all(file_shapes->key(one), one.numbers) : all(one);
    return hash_bytes(all.bytes);
}

Digest GeometryStore::key(const Recipe& recipe) {
    if (recipe.source.name == "model")
        return hash_of(file_shapes->key(recipe.source), key_of_operations(recipe));
    if (recipe.data.is_empty()) {
        ArchiveWriter operands;
        for (const Operand& one : recipe.operands) operands(key(one.recipe), one.placement, one.color);
        return hash_of(recipe.source, operands.bytes, key_of_operations(recipe));
    }
    const StepSource& data = steps_of(recipe);
    std::string steps;
    for (const Share& share : shares_of(recipe)) steps += to_bytes(data.step_key(share.step), share.weight);
    if (std::any_of(recipe.operations.begin(), recipe.operations.end(),
                    [](const Operation& one) { return one.name == looks_back; })) {
        const std::vector<double> times = history_of(recipe, 0).times;
        for (std::size_t step = 0; step < times.size(); ++step)
            steps += to_bytes(data.step_key(step), times[step]);
        steps += to_bytes(recipe.time);
    }
    return hash_of(key_of_preparation(recipe), steps, key_of_operations(recipe));
}

Geometry GeometryStore::apply(const Operation& operation, Geometry geometry,
                              const Precedents& precedents) const {
    if (geometry.points->empty() && operation.name != "cell") return geometry;
    if (operation.name == "texture")
        return with_texture(std::move(geometry), file_shapes->texture(operation.words.at(0)),
                            {operation.numbers.at(0), operation.numbers.at(1)});
    if (operation.name == "displace") return displaced(operation, geometry, file_shapes.get());
    return operations_.at(operation.name)(operation, std::move(geometry), precedents);
}

Geometry GeometryStore::from_shapes(const Recipe& recipe) {
    std::vector<GeometryPtr> operands(recipe.operands.size());
    std::ranges::transform(recipe.operands, operands.begin(),
                           [&](const Operand& one) { return build(one.recipe); });
    Geometry shape = recipe.source.name == "model"  ? file_shapes->mesh(recipe.source)
                     : recipe.source.name == "take" ? from_take(recipe.source)
                     : operands.empty()             ? make_shape(recipe.source)
                                                    : compound_shape(recipe, operands);
    for (const Operation& operation : recipe.operations) shape = apply(operation, std::move(shape));
    return shape;
}

Geometry GeometryStore::from_disk_or_anew(const Recipe& recipe, const Digest& key) {
    const auto make = [&] { return recipe.data.is_empty() ? from_shapes(recipe) : from_data(recipe); };
    if (recipe.operations.empty() && recipe.operands.empty()) return make();
    const Digest stored_key = hash_of(build_identity(), key);
    if (const std::optional<std::string> stored = kept_.find(stored_key)) return unpack_geometry(*stored);
    const auto began = std::chrono::steady_clock::now();
    Geometry made = make();
    // Only what takes ten times as long to make as to write is worth its room.
    constexpr double least_seconds = 0.02;
    constexpr double bytes_for_each_second = 100e6;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    if (!kept_.is_writable() ||
        taken.count() < least_seconds + static_cast<double>(made.bytes()) / bytes_for_each_second)
        return made;
    if (const std::optional<std::string> packed = pack_geometry(made)) kept_.keep(stored_key, *packed);
    return made;
}

GeometryPtr GeometryStore::build(const Recipe& recipe) {
    const Digest own_key = key(recipe);
    return cache_->get(own_key, [&] { return from_disk_or_anew(recipe, own_key); });
}

GeometryPtr GeometryStore::precedent(const Recipe& recipe, const DataName& data, std::size_t step,
                                     std::size_t count) {
    const Digest key = hash_of(key_of_preparation(recipe), data, step, count);
    return precedents_->get(key, [&] { return prepare(recipe, data, step, count); });
}

Geometry GeometryStore::prepare(const Recipe& recipe, const DataName& data, std::size_t step,
                                std::size_t count) {
    const Preparation& how = recipe.preparation;
    const StepSource& run = data_.steps(recipe.source.name, data);
    const bool is_foreign = data != recipe.data;
    Geometry geometry = run.read_step(step, how.wanted_fields);
    try {
        if (!how.topology.is_empty()) {
            const StepSource& names = data_.steps(recipe.source.name, how.topology);
            const GeometryPtr topology = precedents_->get(hash_of(names.step_key(0), how.wanted_fields), [&] {
                return names.read_step(0, how.wanted_fields);
            });
            if (!is_foreign || topology->points->size() == geometry.points->size())
                geometry = with_topology(std::move(geometry), *topology);
        }
        const DataName& model = how.reference.is_empty() ? recipe.data : how.reference;
        for (std::size_t done = 0; done < count; ++done) {
            const Precedents precedents{[&] {
                                            return is_foreign || step == how.first_step
                                                       ? nullptr
                                                       : precedent(recipe, data, how.first_step, done + 1);
                                        },
                                        [&] {
                                            return data == model && step == how.reference_step
                                                       ? nullptr
                                                       : precedent(recipe, model, how.reference_step,
                                                                   done + 1);
                                        }};
            geometry = apply(how.operations[done], std::move(geometry), precedents);
        }
    } catch (Error& error) {
        if (!error.location.known()) error.location = run.step_location(step);
        throw;
    }
    return geometry;
}

History GeometryStore::history_of(Recipe recipe, std::size_t count) {
    const StepSource& data = steps_of(recipe);
    const Moment moment = data.moment(recipe.time);
    History history{.now = recipe.time,
                    .times = data.first_times(moment.step + (moment.fraction > 0 ? 2 : 1))};
    recipe.operations.resize(count);
    const auto at = [recipe](double time) {
        Recipe then = recipe;
        then.time = time;
        return then;
    };
    history.at = [this, at](double time) { return build(at(time)); };
    history.key_at = [this, at](double time) { return key(at(time)); };
    return history;
}

Geometry GeometryStore::blended(const Recipe& recipe) {
    const StepSource& data = steps_of(recipe);
    const std::vector<Share> shares = shares_of(recipe);
    const Digest preparation = key_of_preparation(recipe);
    // The steps of two actors stay however large they are, or every frame would read them again.
    if (shares.size() > 1) steps_->always_hold(4);
    std::vector<WeightedStep> steps;
    steps.reserve(shares.size());
    for (const Share& share : shares) {
        const auto make = [&] {
            return prepare(recipe, recipe.data, share.step, recipe.preparation.operations.size());
        };
        steps.push_back({steps_->get(hash_of(preparation, data.step_key(share.step)), make), share.weight});
    }
    return blend_steps(steps);
}

Geometry GeometryStore::from_data(const Recipe& recipe) {
    const std::vector<Operation>& operations = recipe.operations;
    std::size_t done = operations.empty() ? 0 : operations.size() - 1;
    while (done > 0 && operations[done - 1].name != "keep") --done;
    Recipe start = recipe;
    start.operations.resize(done);
    Geometry geometry = done > 0 ? *build(start) : blended(recipe);
    try {
        for (; done < operations.size(); ++done)
            geometry = apply(operations[done], std::move(geometry),
                             {.history = [&] { return history_of(recipe, done); }});
    } catch (Error& error) {
        if (!error.location.known())
            error.location = steps_of(recipe).step_location(shares_of(recipe)[0].step);
        throw;
    }
    return geometry;
}

std::shared_ptr<const GeometryStore::Survey> GeometryStore::survey(Recipe recipe, std::size_t first,
                                                                   std::size_t last, std::size_t most) {
    constexpr std::size_t most_remembered = 256;
    const StepSource& data = steps_of(recipe);
    recipe.smoothing = 0;
    recipe.time = 0;
    const Digest asked = hash_of(recipe, first, last, most);
    if (const auto known = surveys_.find(asked); known != surveys_.end()) return known->second;
    if (surveys_.size() > most_remembered) surveys_.clear();

    std::vector<Recipe> recipes(std::min(last - first + 1, most), recipe);
    std::vector<Digest> keys;
    for (std::size_t i = 0; i < recipes.size(); ++i) {
        recipes[i].time =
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
    if (indexes_.is_writable() && last > first) indexes_.keep(stored_key, to_bytes(found));
    return surveys_[asked] = std::make_shared<Survey>(std::move(found));
}

}  // namespace oscar
