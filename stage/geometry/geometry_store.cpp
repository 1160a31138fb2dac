#include "stage/geometry/geometry_store.hpp"

#include "base/archive.hpp"
#include "stage/geometry/combine.hpp"
#include "stage/geometry/geometry_cache.hpp"
#include "stage/geometry/operations.hpp"
#include "stage/geometry/shapes.hpp"

namespace oscar {
namespace {

constexpr std::size_t cache_budget = 48 << 20;

Moment moment_of(const DataSource& data, const Recipe& recipe) {
    Moment moment = moment_at(data.times(), recipe.time);
    if (!recipe.blends_steps) moment.fraction = 0;
    return moment;
}

}  // namespace

GeometryStore::GeometryStore(std::string index_folder, Notices& notices)
    : notices_(notices),
      indexes_(std::move(index_folder), notices),
      cache_(std::make_unique<GeometryCache>(cache_budget)) {}

GeometryStore::~GeometryStore() = default;

DataSource& GeometryStore::source(const std::string& format, const std::string& path) {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<DataSource>& opened = sources_[{format, path}];
    if (!opened) opened = std::make_unique<DataSource>(*formats_.at(format), path, indexes_, notices_);
    return *opened;
}

Digest GeometryStore::key(const Recipe& recipe) {
    if (recipe.file.empty()) return hash_of(recipe.source, recipe.operations);
    const DataSource& data = source(recipe.source.name, recipe.file);
    const Moment moment = moment_of(data, recipe);
    const Digest next = moment.fraction > 0 ? data.step(moment.step + 1).key() : Digest{};
    return hash_of(recipe.source, data.step(moment.step).key(), next, moment.fraction, recipe.operations);
}

GeometryPtr GeometryStore::build(const Recipe& recipe) {
    return cache_->get(key(recipe), [&] {
        if (!recipe.file.empty()) return from_data(recipe);
        Geometry shape = make_shape(recipe.source);
        for (const Operation& operation : recipe.operations) shape = apply(operation, std::move(shape));
        return shape;
    });
}

Geometry GeometryStore::from_data(const Recipe& recipe) {
    const DataSource& data = source(recipe.source.name, recipe.file);
    const Moment moment = moment_of(data, recipe);
    const std::vector<std::string> fields = fields_used(recipe.operations);
    const auto read = [&](std::size_t step) {
        return cache_->get(hash_of(std::string("step"), recipe.source, data.step(step).key(), fields),
                           [&] { return data.read(step, fields); });
    };
    const GeometryPtr before = read(moment.step);
    Geometry geometry =
        moment.fraction > 0 ? blend_steps(*before, *read(moment.step + 1), moment.fraction) : *before;
    try {
        for (const Operation& operation : recipe.operations) geometry = apply(operation, std::move(geometry));
    } catch (Error& error) {
        error.location = data.step(moment.step + (moment.fraction > 0.5 ? 1 : 0)).parts[0].location();
        throw;
    }
    return geometry;
}

}  // namespace oscar
