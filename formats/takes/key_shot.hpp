#pragma once

// Keeps a take small. Every so often a shot is a key, and is stored exactly. The shots after it store only
// how far each instance has turned and shifted from there, to 1/1000 of that instance's radius.

#include <string>
#include <unordered_map>

#include "formats/takes/take_schema.hpp"

namespace oscar {

/// What a writer remembers of the last key.
class KeyShot {
public:
    explicit KeyShot(const StoredShot& stored);

    const std::string& bytes() const { return bytes_; }
    /// Puts the instances of a later shot back where they were in this one, and their moves into its
    /// `motion`.
    void extract_motion(StoredShot& later) const;

private:
    std::string bytes_;
    std::unordered_map<Identity, Mat4> transforms_;
};

/// Undoes `KeyShot::extract_motion`. It needs bounds for each instance.
void apply_motion(StoredShot& stored);

}  // namespace oscar
