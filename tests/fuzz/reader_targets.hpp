#pragma once

#include <functional>
#include <map>
#include <string>

namespace oscar::test {

/// Each gives some bytes to one parser, and does with the result what a film would. An Error is no finding.
const std::map<std::string, std::function<void(const std::string& bytes)>>& reader_targets();

}  // namespace oscar::test
