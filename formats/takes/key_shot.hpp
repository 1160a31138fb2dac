#pragma once

// Keeps a take small. Every so often a shot is a key, and is stored exactly. The shots after it store only
// each instance's rotation and translation since the key, to 1/1000 of that instance's radius.

#include <string>
#include <unordered_map>

#include "formats/takes/take_schema.hpp"

namespace oscar::formats {

/// What a writer remembers of the last key.
class KeyShot {
public:
    explicit KeyShot(const StoredShot& stored);

    const std::string& bytes() const { return bytes_; }
    /// Resets the transforms of a later shot's instances to the key's, and encodes the differences in its
    /// `motion`.
    void extract_motion(StoredShot& later) const;

private:
    std::string bytes_;
    std::unordered_map<Identity, Mat4> transforms_;
};

/// Undoes `KeyShot::extract_motion`. It needs bounds for each instance.
void apply_motion(StoredShot& stored);

}  // namespace oscar::formats
