#include "formats/steps/open_files.hpp"

#include <algorithm>

namespace oscar::formats {

DataFile OpenFiles::get(const std::string& path, bool is_rearranged) {
    constexpr std::size_t max_open = 32;
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(recent_.begin(), recent_.end(), [&](const Entry& entry) {
        return entry.file.path == path && entry.is_rearranged == is_rearranged;
    });
    if (found != recent_.end()) {
        recent_.splice(recent_.begin(), recent_, found);
    } else {
        const DataFile file(path, format_.may_be_text);
        recent_.push_front({is_rearranged ? format_.rearrange(file) : file, is_rearranged});
        if (recent_.size() > max_open) recent_.pop_back();
    }
    return recent_.front().file;
}

}  // namespace oscar::formats
