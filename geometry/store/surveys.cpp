// How the store measures a recipe's results over the steps of a run.

#include <chrono>
#include <set>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "base/build_identity.hpp"
#include "base/progress.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/store/geometry_store.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// Whether work that began then is worth a file in the cache.
bool was_slow(std::chrono::steady_clock::time_point began) {
    return std::chrono::steady_clock::now() - began > std::chrono::milliseconds(20);
}

struct KeptResult {
    GeometryPtr geometry;
    std::size_t own_bytes;

    std::size_t bytes() const { return own_bytes; }
};

/// What a geometry holds, less the mesh that it shares with the other.
std::size_t bytes_apart_from(const Geometry& geometry, const GeometryPtr& other) {
    const auto* mesh = geometry.get_if<CellMesh>();
    const auto* before = other ? other->get_if<CellMesh>() : nullptr;
    if (mesh == nullptr || before == nullptr || mesh->cells != before->cells) return geometry.bytes();
    return geometry.bytes() - mesh->cells->bytes() -
           (mesh->points.is_same_array(before->points) ? mesh->points.bytes() : 0);
}

}  // namespace

GeometryStore::Survey GeometryStore::measure(const std::vector<Recipe>& recipes) {
    struct Measured {
        Summary summary;
        std::vector<float> categories;
        bool is_lattice = false;
    };
    const RunSource& run = *recipes[0].run();
    Progress progress(notices_, "measuring " + run.data.files.at(0), recipes.size());
    std::vector<Measured> steps(recipes.size());
    std::mutex mutex;
    GeometryPtr last_kept;
    std::size_t kept_count = 0;
    std::uint64_t kept_bytes = 0;
    for_each_step(steps.size(), steps_of(run).step_bytes(), [&](std::size_t i) {
        // The frames will start from the same result, and find it for as long as something holds it.
        const GeometryPtr start = last_cached_stage(recipes[i]);
        const GeometryPtr built = build(recipes[i]);
        steps[i].summary = Summary::of(*built);
        steps[i].is_lattice = built->is<CellMesh>() && built->as<CellMesh>().cells->is_lattice;
        if (const Field* shown = built->common().find_field(shown_categories))
            steps[i].categories = distinct_values(*shown, SIZE_MAX).value_or(std::vector<float>());
        progress.advance();
        std::unique_lock lock(mutex);
        const std::size_t bytes = bytes_apart_from(*start, last_kept ? last_kept : start);
        if (steps.size() == 1 || !may_keep_for_frames(kept_count + 1, kept_bytes, bytes)) return;
        ++kept_count;
        kept_bytes += bytes;
        last_kept = start;
        lock.unlock();
        surveyed_.get(hash_of(reinterpret_cast<std::uintptr_t>(start.get())),
                      [&] { return KeptResult{start, bytes}; });
    });
    Survey found{.is_lattice = steps[0].is_lattice};
    std::set<float> occurring;
    // A step that lacks a field gives NaN at the points, and must not decide where the field lies.
    const auto has_values = [](const Measured& step) {
        return !step.summary.field_infos.empty() && !step.summary.field_infos[0].range.empty();
    };
    const bool any_has_values = std::ranges::any_of(steps, has_values);
    for (Measured& step : steps) {
        occurring.insert(step.categories.begin(), step.categories.end());
        std::vector<FieldInfo>& fields = step.summary.field_infos;
        fields.resize(std::min<std::size_t>(fields.size(), any_has_values && !has_values(step) ? 0 : 1));
        found.ranges.push_back(fields.empty() ? Range() : fields[0].range);
        found.total.add(step.summary);
    }
    found.categories.assign(occurring.begin(), occurring.end());
    return found;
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
    Progress progress(notices_, "reading " + recipe.run()->data.files.at(0), recipes.size());
    for (std::size_t i = 0; i < recipes.size(); ++i) {
        recipes[i].run()->time =
            data.times()[first + i * (last - first) / std::max<std::size_t>(recipes.size() - 1, 1)];
        keys.push_back(key(recipes[i]));
        progress.advance();
    }
    const Digest stored_key = hash_of(build_identity(), keys);
    if (const auto stored = indexes_.find(stored_key))
        return surveys_[asked] = std::make_shared<Survey>(from_bytes<Survey>(*stored));
    const auto began = std::chrono::steady_clock::now();
    Survey found = measure(recipes);
    if (indexes_.is_writable() && (last > first || was_slow(began)))
        indexes_.store(stored_key, to_bytes(found));
    return surveys_[asked] = std::make_shared<Survey>(std::move(found));
}

Range GeometryStore::range_of(const Recipe& recipe, const std::string& field) {
    const Digest stored_key = hash_of(build_identity(), key(recipe), field);
    if (const auto stored = indexes_.find(stored_key)) return from_bytes<Range>(*stored);
    const auto began = std::chrono::steady_clock::now();
    Range range;
    if (const std::optional<Field> found = build(recipe)->common().field_named(field)) {
        // A blend of steps has the nearer one's ranges.
        range = with_values(scalars_of(*found),
                            [](const auto& values) { return field_from("", values).info.range; });
    }
    if (indexes_.is_writable() && was_slow(began)) indexes_.store(stored_key, to_bytes(range));
    return range;
}

}  // namespace oscar::geometry
