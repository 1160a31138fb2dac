#pragma once

// Records a take, and looks after the file that it replaces. It always writes the present version, and never
// adds to a take that is there. Call `add` for each shot in the order of time, and then `finish`, on one
// thread.

#include <map>
#include <set>

#include "base/file.hpp"
#include "formats/takes/key_shot.hpp"
#include "formats/takes/open_takes.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::formats {

/// The path of the backup that an interrupted recording to `path` has left, or "".
std::string find_backup_take(const std::string& path);
/// Throws if a file that is not a take is at `to`.
void copy_take(const std::string& from, const std::string& to);

/// Writes shots, with all that they need, as they come. Whatever it has written can be played.
class TakeWriter {
public:
    /// An existing take at `path` is kept as `path`.old, or `path`.old2 if that exists, until the new take is
    /// complete. Any other file at `path` is an error.
    TakeWriter(const std::string& path, geometry::GeometryStore& store, const OpenTakes& takes);

    void add(Shot shot);
    void finish(const TakeEnding& ending);

private:
    struct GeometryRecord {
        std::string name;
        Bounds bounds;
    };

    const GeometryRecord& write_geometry(const Recipe& recipe);
    std::string write_picture(const std::string& path);

    std::string path_;
    std::string backup_path_;
    geometry::GeometryStore& store_;
    const OpenTakes& takes_;
    File file_;
    std::map<Digest, GeometryRecord> geometry_;  ///< By the key of its recipe.
    std::map<std::string, std::string> pictures_;
    std::set<Digest> written_;
    std::optional<KeyShot> key_;
    std::size_t shots_ = 0;
};

}  // namespace oscar::formats
