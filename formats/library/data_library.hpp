#pragma once

// All the data that a script has opened: simulations in files and streams, models and takes, with the
// geometry store that builds recipes from them. Runs of one script share a library, so that each file is
// indexed once. Liaisons get it as a service of the director. It may be called from any thread.

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "formats/steps/data_source.hpp"
#include "formats/takes/open_takes.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::formats {

class ModelLibrary;

class DataLibrary final : public geometry::DataProvider {
public:
    /// Indexes, and geometry that was costly to build, are kept in `cache_folder`, unless that is empty.
    DataLibrary(const std::string& cache_folder, Notices& notices);

    /// Registers a stream and returns the name that recipes use for it. The same stream keeps its number.
    DataName add_stream(const std::string& name, const ByteSourcePtr& bytes);
    /// Opens the first file of `data`, or its stream.
    DataFile file(const DataName& data, bool may_be_text);
    ModelLibrary& models() const;

    DataSource& steps(const std::string& format, const DataName& data) override;
    std::uint64_t largest_step_bytes() override;
    Geometry stored_mesh(const std::string& name) override;

    /// Declared before the sources, which save their summaries in its indexes when they are destroyed.
    geometry::GeometryStore geometry;
    OpenTakes takes;

private:
    std::mutex mutex_;
    std::vector<ByteSourcePtr> streams_;
    std::map<std::pair<std::string, DataName>, std::unique_ptr<DataSource>> sources_;
};

}  // namespace oscar::formats
