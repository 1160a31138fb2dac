#pragma once

#include <map>
#include <set>

#include "base/file.hpp"
#include "stage/take/stored_shot.hpp"

namespace oscar {

class GeometryStore;

/// An error if there is a file at `to` that is no take.
void copy_take(const std::string& from, const std::string& to);

/// Writes shots, with all that they need, as they come. Whatever it has written can be played.
class TakeWriter {
public:
    /// A take at `path` waits at `path`.old until this one is whole. Any other file there is an error.
    TakeWriter(std::string path, GeometryStore& store);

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
    GeometryStore& store_;
    File file_;
    std::map<Digest, Kept> geometry_;  ///< By the key of its recipe.
    std::map<std::string, std::string> pictures_;
    std::set<Digest> written_;
    std::optional<KeyShot> key_;
    std::size_t shots_ = 0;
};

}  // namespace oscar
