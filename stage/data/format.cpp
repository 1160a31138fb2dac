#include "stage/data/format.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace oscar {

DataFile::DataFile(std::string file_path, bool is_text) : path(std::move(file_path)) {
    const File file = File::open(path);
    size = file.size();
    if (!is_text) return;
    const std::string start = file.read(0, 4096);
    const bool has_lone_returns =
        start.find('\n') == std::string::npos && start.find('\r') != std::string::npos;
    if (is_utf16(start) || has_lone_returns) {
        converted_ = decode_text(file.read(0, size));
        size = converted_->size();
    }
}

std::string DataFile::read(std::uint64_t offset, std::uint64_t length) const {
    return converted_ ? converted_->substr(offset, length) : File::open(path).read(offset, length);
}

Digest Step::key() const {
    std::vector<Digest> hashes;
    hashes.reserve(parts.size());
    for (const Extent& part : parts) hashes.push_back(part.hash);
    return hash_of(hashes);
}

bool is_wanted(const WantedFields& wanted, std::string_view name) {
    return !wanted || std::find(wanted->begin(), wanted->end(), name) != wanted->end();
}

}  // namespace oscar
