#include "formats/library/data_library.hpp"

#include <algorithm>
#include <array>

#include "base/assert.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/fields/field_files.hpp"
#include "formats/input/file_series.hpp"
#include "formats/models/model_library.hpp"
#include "formats/particles/particle_files.hpp"
#include "formats/takes/take_file.hpp"

namespace oscar::formats {
namespace {

const Format& format_named(const std::string& name) {
    constexpr std::array formats{&field_format, &particle_format};
    const auto* const found = std::ranges::find(formats, name, &Format::name);
    OSCAR_ASSERT(found != formats.end(), "a recipe names only a format that the library lists");
    return **found;
}

}  // namespace

DataLibrary::DataLibrary(const std::string& cache_folder, Notices& notices)
    : geometry(*this, cache_folder, notices) {
    geometry.file_shapes = std::make_unique<ModelLibrary>(geometry.indexes(), notices);
}

DataName DataLibrary::add_stream(const std::string& name, const ByteSourcePtr& bytes) {
    const std::scoped_lock lock(mutex_);
    const auto index = static_cast<std::uint64_t>(std::ranges::find(streams_, bytes) - streams_.begin());
    if (index == streams_.size()) streams_.push_back(bytes);
    return {{name}, index + 1};
}

DataFile DataLibrary::file(const DataName& data, bool may_be_text) {
    if (data.stream == 0) return {expand_patterns({data.files.at(0)}).front(), may_be_text};
    std::unique_lock lock(mutex_);
    ByteSourcePtr bytes = streams_.at(data.stream - 1);
    lock.unlock();
    return {data.files.at(0), std::move(bytes), may_be_text, true};
}

ModelLibrary& DataLibrary::models() const {
    return static_cast<ModelLibrary&>(*geometry.file_shapes);
}

DataSource& DataLibrary::steps(const std::string& format, const DataName& data) {
    std::unique_lock lock(mutex_);
    if (const auto known = sources_.find({format, data}); known != sources_.end()) return *known->second;
    lock.unlock();  // a stream may keep us waiting
    const Format& reader = format_named(format);
    KeyedStore& indexes = geometry.indexes();
    Notices& notices = geometry.notices();
    std::unique_ptr<DataSource> opened;
    if (data.stream == 0) {
        opened = std::make_unique<DataSource>(reader, data.files, indexes, notices);
    } else {
        const DataFile stream = file(data, reader.may_be_text);
        // Almost any rows of numbers would pass for particles.
        if (&reader == &particle_format && stream.has_at_least(1)) refuse_foreign_stream(stream);
        opened = std::make_unique<DataSource>(reader, stream, indexes, notices);
    }
    lock.lock();
    return *sources_.try_emplace({format, data}, std::move(opened)).first->second;
}

std::uint64_t DataLibrary::largest_step_bytes() {
    const std::scoped_lock lock(mutex_);
    std::uint64_t largest = 0;
    for (const auto& [name, source] : sources_) largest = std::max(largest, source->step_bytes());
    return largest;
}

Geometry DataLibrary::stored_mesh(const std::string& name) {
    return takes.find_containing(name)->geometry(name);
}

}  // namespace oscar::formats
