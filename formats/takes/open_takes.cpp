#include "formats/takes/open_takes.hpp"

#include <algorithm>

#include "formats/takes/take_file.hpp"

namespace oscar::formats {

void OpenTakes::add(std::shared_ptr<const TakeFile> take) {
    const std::scoped_lock lock(mutex_);
    takes_.push_back(std::move(take));
}

std::vector<std::string> OpenTakes::paths() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> all(takes_.size());
    std::ranges::transform(takes_, all.begin(), &TakeFile::path);
    return all;
}

std::shared_ptr<const TakeFile> OpenTakes::find_containing(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::find_if(takes_.rbegin(), takes_.rend(), [&](const auto& take) { return take->contains(name); });
    if (found == takes_.rend()) throw Error("a take lacks something that its shots need");
    return *found;
}

}  // namespace oscar::formats
