#include "formats/fields/foam/foam_listings.hpp"

#include <algorithm>

#include "base/for_each_index.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;

bool is_backup_copy(const std::string& name, const FoamFiles& earlier) {
    const std::size_t dot = std::min(name.rfind('.'), name.size());
    const std::string end = lower_case(name.substr(dot));
    return name.ends_with('~') || name.starts_with('.') ||
           ((end == ".orig" || end == ".org" || end == ".bak" || end == ".old" || end == ".save") &&
            earlier.contains(name.substr(0, dot)));
}

FoamListing listing_of(const fs::path& folder) {
    FoamListing listing{folder};
    std::vector<std::string> names;
    std::error_code unknown;
    // An entry knows its type without a call to the system, unless it is a link.
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, unknown)) {
        if (entry.is_directory(unknown)) listing.folders.insert(entry.path().filename());
        if (entry.is_regular_file(unknown)) names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    const std::string prefix = folder / "";
    for (const std::string& whole : names) {
        const std::string name =
            whole.substr(0, whole.size() - (whole.size() > 3 && whole.ends_with(".gz") ? 3 : 0));
        if (!is_backup_copy(name, listing.files)) listing.files.try_emplace(name, prefix + whole);
    }
    return listing;
}

}  // namespace

FoamListings::FoamListings(const fs::path& root) : root_(listing_of(root)) {}

const FoamListing& FoamListings::at(const Route& route) {
    static const FoamListing missing;
    const FoamListing* listing = &root_;
    for (const std::string& name : route) {
        if (name.empty()) continue;
        if (!listing->folders.contains(name)) return missing;
        const auto [child, is_new] = children_.try_emplace({listing, name});
        if (is_new) child->second = listing_of(listing->path / name);
        listing = &child->second;
    }
    return *listing;
}

void FoamListings::read_ahead(const std::vector<Route>& routes) {
    std::vector<FoamListing*> unread;
    for (const Route& route : routes) {
        const FoamListing& parent = at({route.begin(), route.end() - 1});
        if (!parent.folders.contains(route.back())) continue;
        const auto [child, is_new] = children_.try_emplace({&parent, route.back()});
        if (!is_new) continue;
        child->second.path = parent.path / route.back();
        unread.push_back(&child->second);
    }
    for_each_index(unread.size(), [&](std::size_t i) { *unread[i] = listing_of(unread[i]->path); });
}

std::vector<std::string> FoamListings::paths() const {
    std::vector<std::string> all{root_.path};
    for (const auto& [key, listing] : children_) all.push_back(listing.path);
    return all;
}

}  // namespace oscar::formats
