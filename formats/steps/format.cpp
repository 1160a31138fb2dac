#include "formats/steps/format.hpp"

#include <algorithm>
#include <utility>

#include "base/archive.hpp"
#include "base/hash_pieces.hpp"
#include "base/notices.hpp"

namespace oscar {
namespace {

class ListedSteps final : public Scanner {
public:
    explicit ListedSteps(std::vector<Step> steps) : steps_(std::move(steps)) {}

    std::optional<Step> next() override {
        return given_ < steps_.size() ? std::optional(std::move(steps_[given_++])) : std::nullopt;
    }

private:
    std::vector<Step> steps_;
    std::size_t given_ = 0;
};

/// Hashes `start` followed by a byte range of the file.
Digest hash_of_range(const DataFile& file, std::uint64_t offset, std::uint64_t length,
                     std::string start = "") {
    // A chunk of this size fits in the processor's cache.
    constexpr std::uint64_t longest_piece = 1 << 17;
    return hash_pieces([&](std::size_t /*number*/) {
        if (!start.empty()) return std::exchange(start, "");
        std::string piece = file.read(offset, std::min(length, longest_piece));
        offset += piece.size();
        length -= piece.size();
        return piece;
    });
}

}  // namespace

Digest Step::key() const {
    std::vector<Digest> hashes;
    hashes.reserve(parts.size());
    for (const Extent& part : parts) {
        hashes.push_back(part.hash);
        for (const Companion& other : part.companions) hashes.push_back(hash_of(other.hash, other.role));
    }
    return hash_of(hashes);
}

ScannerPtr scanner_of(std::string format, std::vector<Step> steps) {
    ScannerPtr scanner = std::make_unique<ListedSteps>(std::move(steps));
    scanner->format = std::move(format);
    return scanner;
}

void Remark::tell(Notices& notices) const {
    notices.tell(Diagnostic(text).at(Location{.file = file, .line = line}),
                 is_warning ? Severity::warning : Severity::note);
}

bool is_wanted(const WantedFields& wanted, std::string_view name) {
    return !wanted || std::find(wanted->begin(), wanted->end(), name) != wanted->end();
}

std::string bytes_of(const Extent& extent, const DataFile& file) {
    if (extent.header_length == 0) return file.read(extent.offset, extent.length);
    return file.read(extent.header_offset, extent.header_length) + file.read(extent.offset, extent.length);
}

Digest hash_of_companion(const Companion& companion, const DataFile& file) {
    return hash_of_range(file, companion.offset, companion.length);
}

Digest hash_of_extent(const Extent& extent, std::string_view bytes) {
    return hash_of(hash_bytes(bytes), extent.header_length, extent.context);
}

Digest hash_of_extent(const Extent& extent, const DataFile& file) {
    return hash_of(hash_of_range(file, extent.offset, extent.length,
                                 file.read(extent.header_offset, extent.header_length)),
                   extent.header_length, extent.context);
}

}  // namespace oscar
