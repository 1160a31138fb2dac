#pragma once

// Fuzz targets for the readers of data files, by name.

#include <functional>
#include <map>
#include <string>

namespace oscar::test {

/// Each target feeds bytes to one parser, and uses the result as a film would. A thrown Error is no failure.
const std::map<std::string, std::function<void(const std::string& bytes)>>& reader_targets();

}  // namespace oscar::test
