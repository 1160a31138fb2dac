#pragma once

#include <map>
#include <memory>

#include "base/keyed_store.hpp"
#include "geometry/store/data_provider.hpp"
#include "geometry/store/file_shapes.hpp"
#include "geometry/store/operations.hpp"
#include "stage/data/summary.hpp"

namespace oscar {

class GeometryCache;

/// Turns recipes into keys and into geometry. Safe for many threads.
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
        kept_.stop_writing();
    }

    // These let recipes name things.
    void add_operations(const OperationTable& table) { operations_.insert(table.begin(), table.end()); }
    std::unique_ptr<FileShapes> file_shapes;
    KeyedStore& indexes() { return indexes_; }
    Notices& notices() { return notices_; }
    /// The steps of the simulation that a recipe names.
    const StepSource& steps_of(const Recipe& recipe) { return data_.steps(recipe.source.name, recipe.data); }

    /// Covers the bytes of the steps that the recipe uses, but not where they lie. It parses nothing.
    Digest key(const Recipe& recipe);
    GeometryPtr build(const Recipe& recipe);
    /// What a recipe gives over a stretch of its run.
    struct Survey {
        Summary total;              ///< With its first field only.
        std::vector<Range> ranges;  ///< Of that field, at each step that was looked at.

        void fields(auto& visit) { visit(total, ranges); }
    };
    /// Of the steps from `first` to `last`, or of the `most` that are spread evenly among them. It is kept
    /// between runs. For the script's thread.
    std::shared_ptr<const Survey> survey(Recipe recipe, std::size_t first, std::size_t last,
                                         std::size_t most = ~std::size_t{0});

private:
    struct Share {
        std::size_t step;
        double weight;
    };

    /// The nearest step comes first.
    std::vector<Share> shares_of(const Recipe& recipe);
    Digest key_of_preparation(const Recipe& recipe);
    Digest key_of_operations(const Recipe& recipe) const;
    Geometry from_disk_or_anew(const Recipe& recipe, const Digest& key);
    Geometry from_shapes(const Recipe& recipe);
    Geometry from_data(const Recipe& recipe);
    Geometry from_take(const Operation& source);
    Geometry blended(const Recipe& recipe);
    /// Of the first `count` operations.
    History history_of(Recipe recipe, std::size_t count);
    /// After the first `count` operations of the preparation.
    Geometry prepare(const Recipe& recipe, const DataName& data, std::size_t step, std::size_t count);
    GeometryPtr precedent(const Recipe& recipe, const DataName& data, std::size_t step, std::size_t count);
    Geometry apply(const Operation& operation, Geometry geometry, const Precedents& precedents = {}) const;

    DataProvider& data_;
    Notices& notices_;
    KeyedStore indexes_;
    KeyedStore kept_;
    OperationTable operations_ = common_operations();
    std::unique_ptr<GeometryCache> cache_;
    std::unique_ptr<GeometryCache> steps_;
    std::unique_ptr<GeometryCache>
        precedents_;  ///< Apart, so that the run's other steps cannot push them out.
    std::map<Digest, std::shared_ptr<const Survey>> surveys_;
};

}  // namespace oscar
