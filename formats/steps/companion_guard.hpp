#pragma once

// Readers open a step's companion files themselves, often through a library. CompanionGuard checks that the
// bytes they read are those from which the step's key was computed.

#include "formats/steps/step_series.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::formats {

/// Records the companions that an index has hashed, so that CompanionGuard need not hash them again.
void trust_companions(const ScannedFile& file);

class CompanionGuard {
public:
    /// Construct before reading the step. A companion whose path is `stream` cannot change, and is skipped.
    CompanionGuard(const Extent& extent, const Format& format, const std::string& stream, Notices& notices);
    /// Call after reading the step. Reports any companion that has changed meanwhile.
    void check() const;

private:
    Notices& notices_;
    std::vector<FileStamp> stamps_;
};

}  // namespace oscar::formats
