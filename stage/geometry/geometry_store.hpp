#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/keyed_store.hpp"
#include "stage/data/data_source.hpp"
#include "stage/geometry/recipe.hpp"

namespace oscar {

class GeometryCache;

/// Turns recipes into keys and into geometry. Safe for many threads.
class GeometryStore {
public:
    /// Indexes of data files are kept in `index_folder` between runs, unless it is empty.
    GeometryStore(std::string index_folder, Notices& notices);
    GeometryStore(const GeometryStore&) = delete;
    GeometryStore& operator=(const GeometryStore&) = delete;
    ~GeometryStore();

    /// From now on, indexes on disk are used but not added to.
    void stop_writing() { indexes_.stop_writing(); }
    /// Lets recipes name it.
    void add_format(const Format& format) { formats_[format.name] = &format; }
    /// Indexes the file, the first time that it is asked for.
    DataSource& source(const std::string& format, const std::string& path);

    /// Covers the bytes of the steps that the recipe uses, but not where they lie. It parses nothing.
    Digest key(const Recipe& recipe);
    GeometryPtr build(const Recipe& recipe);

private:
    Geometry from_data(const Recipe& recipe);

    Notices& notices_;
    KeyedStore indexes_;
    std::map<std::string, const Format*> formats_;
    std::mutex mutex_;
    std::map<std::pair<std::string, std::string>, std::unique_ptr<DataSource>> sources_;
    std::unique_ptr<GeometryCache> cache_;
};

}  // namespace oscar
