#include "formats/steps/format.hpp"

#include <algorithm>
#include <utility>

#include "base/archive.hpp"
#include "base/notices.hpp"

namespace oscar::formats {
namespace {

class ListScanner final : public Scanner {
public:
    explicit ListScanner(std::vector<Step> steps) : steps_(std::move(steps)) {}

    std::optional<Step> next() override {
        return next_index_ < steps_.size() ? std::optional(std::move(steps_[next_index_++])) : std::nullopt;
    }

private:
    std::vector<Step> steps_;
    std::size_t next_index_ = 0;
};

}  // namespace

Digest Step::key() const {
    std::vector<Digest> hashes;
    hashes.reserve(parts.size());
    for (const Extent& part : parts) {
        hashes.push_back(part.hash);
        for (const Companion& companion : part.companions) {
            if (companion.hash != Digest()) hashes.push_back(hash_of(companion.hash, companion.role));
        }
    }
    return hash_of(hashes);
}

ScannerPtr make_list_scanner(std::string format, std::vector<Step> steps) {
    ScannerPtr scanner = std::make_unique<ListScanner>(std::move(steps));
    scanner->format = std::move(format);
    return scanner;
}

void Remark::report(Notices& notices) const {
    notices.report(Diagnostic(text).at(Location{.file = file, .line = line}),
                   is_warning ? Severity::warning : Severity::note);
}

bool is_wanted(const geometry::WantedFields& wanted, std::string_view name) {
    return !wanted || std::find(wanted->begin(), wanted->end(), name) != wanted->end();
}

Bytes read_extent(const Extent& extent, const DataFile& file) {
    if (extent.header_length == 0) return file.map(extent.offset, extent.length);
    return Bytes::of(file.read(extent.header_offset, extent.header_length) +
                     file.read(extent.offset, extent.length));
}

Digest hash_of_extent(const Extent& extent, std::string_view bytes) {
    return hash_of(hash_in_blocks(bytes), extent.header_length, extent.context);
}

Digest hash_of_extent(const Extent& extent, const DataFile& file) {
    return hash_of_extent(extent, read_extent(extent, file).view);
}

}  // namespace oscar::formats
