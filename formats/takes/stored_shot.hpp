#pragma once

#include <functional>
#include <unordered_map>

#include "stage/shot.hpp"

namespace oscar {

static_assert(Shot::version == 4,
              "Takes hold shots, and those already written must still open: add a migration.");

/// A shot whose recipes name geometry in a take.
struct StoredShot {
    Shot shot;
    std::vector<Bounds> bounds;  ///< Of each instance, in its own coordinates.

    void fields(auto& visit) { visit(shot, bounds); }
};

/// What a shot's record says without being unpacked.
struct ShotLabel {
    double time = 0;
    Bounds bounds;  ///< Of all but the ground.

    void fields(auto& visit) { visit(time, bounds); }
};

struct TakeEnding {
    std::vector<Chart> charts;
    Bounds framed;
    double fps = 24;

    void fields(auto& visit) { visit(charts, framed, fps); }
};

/// A shot that is stored exactly. Those after it store how far each instance has moved from here, to
/// 1/1000 of that instance's radius.
class KeyShot {
public:
    explicit KeyShot(std::string stored);

    const std::string& bytes() const { return bytes_; }
    std::string encode(StoredShot later) const;
    StoredShot decode(std::string_view later) const;

private:
    std::string bytes_;
    std::unordered_map<Identity, Mat4> transforms_;
};

/// Calls `visit` with each picture that FileShapes must open for it, and whether that is a panorama.
void for_each_picture(Shot& shot, const std::function<void(PictureName&, bool)>& visit);

}  // namespace oscar
