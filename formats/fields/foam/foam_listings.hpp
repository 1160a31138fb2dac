#pragma once

// Lists the folders of an OpenFOAM case, each only once. A case may have one for every time and processor.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace oscar::formats {

/// File paths by name, without any `.gz`.
using FoamFiles = std::map<std::string, std::string>;

struct FoamListing {
    std::filesystem::path path;  ///< Empty if there is no such folder.
    FoamFiles files;             ///< Without the backup copies that editors and users leave.
    std::set<std::string> folders;
};

class FoamListings {
public:
    /// Folder names that lead down from the case's own. Empty ones are skipped.
    using Route = std::vector<std::string>;

    explicit FoamListings(const std::filesystem::path& root);

    const FoamListing& at(const Route& route);
    /// Lists these on all cores. None may lie within another.
    void read_ahead(const std::vector<Route>& routes);
    /// The paths of all that have been listed.
    std::vector<std::string> paths() const;

private:
    FoamListing root_;
    std::map<std::pair<const FoamListing*, std::string>, FoamListing> children_;
};

}  // namespace oscar::formats
