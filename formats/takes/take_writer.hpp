#pragma once

// Records a take, and looks after the file that it replaces. It always writes the present version, and never
// adds to a take that is there. Call `add` for each shot in the order of time, and then `finish`, on one
// thread.

#include <map>
#include <set>

#include "base/file.hpp"
#include "formats/takes/key_shot.hpp"
#include "formats/takes/open_takes.hpp"

namespace oscar {

class GeometryStore;

/// Where the take before waits, for one that was cut short. Empty if there is none.
std::string take_before(const std::string& path);
/// An error if there is a file at `to` that is no take.
void copy_take(const std::string& from, const std::string& to);

/// Writes shots, with all that they need, as they come. Whatever it has written can be played.
class TakeWriter {
public:
    /// A take at `path` waits at `path`.old, or at `path`.old2 if that is taken, until this one is whole. Any
    /// other file at `path` is an error.
    TakeWriter(const std::string& path, GeometryStore& store, const OpenTakes& takes);

    void add(Shot shot);
    void finish(const TakeEnding& ending);

private:
    struct Kept {
        std::string name;
        Bounds bounds;
    };

    const Kept& keep_geometry(const Recipe& recipe);
    std::string keep_picture(const std::string& path);

    std::string path_;
    std::string before_;
    GeometryStore& store_;
    const OpenTakes& takes_;
    File file_;
    std::map<Digest, Kept> geometry_;  ///< By the key of its recipe.
    std::map<std::string, std::string> pictures_;
    std::set<Digest> written_;
    std::optional<KeyShot> key_;
    std::size_t shots_ = 0;
};

}  // namespace oscar
