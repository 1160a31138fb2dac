#pragma once

// Turns recipes into keys and into geometry, and caches both steps and results. It knows no particular
// operation or shape, and asks each one's type for what it needs. Any thread may call it, except where noted.

#include <map>
#include <memory>

#include "base/cache.hpp"
#include "base/keyed_store.hpp"
#include "geometry/recipes/operation.hpp"
#include "geometry/store/data_provider.hpp"
#include "geometry/store/file_shapes.hpp"
#include "geometry/store/stages.hpp"
#include "stage/data/summary.hpp"

namespace oscar::geometry {

class GeometryStore {
public:
    /// Indexes of data files, and geometry that was costly, are kept in `cache` between runs, unless that is
    /// empty.
    GeometryStore(DataProvider& data, const std::string& cache, Notices& notices);
    GeometryStore(const GeometryStore&) = delete;
    GeometryStore& operator=(const GeometryStore&) = delete;
    ~GeometryStore();

    /// From now on, what is on disk is used but not added to.
    void stop_writing() {
        indexes_.stop_writing();
        disk_cache_.stop_writing();
    }

    std::unique_ptr<FileShapes> file_shapes;
    KeyedStore& indexes() { return indexes_; }
    Notices& notices() { return notices_; }
    DataProvider& provider() { return data_; }
    const StepSource& steps_of(const RunSource& run) { return data_.steps(run.format, run.data); }

    /// The recipe's hash. It covers the bytes of the steps that are used, but not their paths, and parses
    /// nothing.
    Digest key(const Recipe& recipe);
    GeometryPtr build(const Recipe& recipe);
    /// Statistics of a recipe's results over a range of steps.
    struct Survey {
        Summary total;                  ///< With its first field only.
        std::vector<Range> ranges;      ///< The range of that field at each step that was sampled.
        std::vector<float> categories;  ///< Those that occur, if that field is `shown_categories`.
        bool is_lattice = false;        ///< Of the first step.

        void fields(auto& visit) { visit(total, ranges, categories, is_lattice); }
    };
    /// Surveys the steps from `first` to `last`, or `max_steps` of them, evenly spread. The result is cached
    /// on disk. Only the script's thread may call this.
    std::shared_ptr<const Survey> survey(Recipe recipe, std::size_t first, std::size_t last,
                                         std::size_t max_steps = ~std::size_t{0});
    /// The range of a field in a recipe's result, or of its magnitude. It is cached on disk too.
    Range range_of(const Recipe& recipe, const std::string& field);

private:
    struct StepWeight {
        std::size_t step;
        double weight;
    };

    static constexpr const char* held_field = "is held";

    Digest run_key(const Recipe& recipe);
    Geometry load_or_build(const Recipe& recipe, const Digest& key);
    Geometry build_from_shapes(const Recipe& recipe);
    Geometry build_from_run(const Recipe& recipe);
    /// The result of a run's first `count` operations, from the cache of that stage. See stages.hpp.
    GeometryPtr cached_stage(const Recipe& recipe, std::size_t count, std::size_t needed = 1);
    /// The result at a recipe's last cache point, or else its prepared step.
    GeometryPtr last_cached_stage(const Recipe& recipe);
    /// Blends what the first `count` operations make of each step. Gives nothing unless that is exact.
    std::optional<Geometry> blended_results(const Recipe& recipe, std::size_t count);
    /// In surveys.cpp. There is a recipe for each step.
    Survey measure(const std::vector<Recipe>& recipes);
    /// Gives what the first `count` operations make at other times.
    History history_of(Recipe recipe, std::size_t count);

    // In run_steps.cpp.
    /// The steps that are blended for the run's time. The nearest comes first.
    std::vector<StepWeight> step_weights(const RunSource& run);
    Digest preparation_key(const RunSource& run);
    /// The hash of the bytes that the preparation of a step reads.
    Digest step_key(const RunSource& run, const DataName& data, std::size_t step);
    /// The step that tells how rigid parts move from `step` to the next, if there is one.
    std::optional<std::size_t> third_step(const RunSource& run, std::size_t step);
    /// Points that are held get a 1 in `held_field`.
    Geometry blended_steps(const RunSource& run);
    GeometryPtr prepared_step(const RunSource& run, std::size_t step, std::size_t needed = 1);
    /// A prepared step with the bonds that a blend from `step` is to keep.
    GeometryPtr bonded_step(const RunSource& run, std::size_t step);
    /// `prepare` with a cache, for a step and those around it.
    std::vector<GeometryPtr> nearby_steps(const RunSource& run, const DataName& data, std::size_t step,
                                          std::size_t count, std::size_t reach);
    Geometry read_with_topology(const RunSource& run, const DataName& data, std::size_t step);
    /// Reads a step of `data`, and applies the first `count` operations of the run's preparation.
    Geometry prepare(const RunSource& run, const DataName& data, std::size_t step, std::size_t count);
    /// `prepare` with a cache, for a step that the preparation of all others refers to.
    GeometryPtr reference_step(const RunSource& run, const DataName& data, std::size_t step,
                               std::size_t count);

    DataProvider& data_;
    Notices& notices_;
    KeyedStore indexes_;
    KeyedStore disk_cache_;

    Cache cache_;
    Stages stages_;
    Cache surveyed_;  ///< Holds what surveys have made, for the frames.
    /// Reference steps are cached apart, so that the run's other steps cannot push them out.
    Cache reference_steps_;
    Cache nearby_steps_;
    std::map<Digest, std::shared_ptr<const Survey>> surveys_;
};

}  // namespace oscar::geometry
