#pragma once

#include "formats/steps/step_series.hpp"

namespace oscar {

class Notices;

/// Spares `UnchangedCompanions` from hashing again what an index has hashed.
void trust_companions(const ScannedFile& file);

/// Readers open a step's companions themselves, often through a library. This makes sure that what they read
/// is what the step's key was made of.
class UnchangedCompanions {
public:
    /// Before the reading. The companion named `stream` is no file, and cannot change.
    UnchangedCompanions(const Extent& extent, const Format& format, const std::string& stream,
                        Notices& notices);
    /// After it.
    void check() const;

private:
    Notices& notices_;
    std::vector<FileStamp> stamps_;
};

}  // namespace oscar
