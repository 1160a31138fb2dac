#pragma once

// What the user of a live window does, tick by tick. The window adds to it and scenes read from it, so a
// replay reads what the first run did. It is plain data that names no actor, and is spooled to disk. It is a
// service of the director, which all the replays and branches of a run share.

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "stage/record_file.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {

/// Where the pointer is in the picture that the user sees.
struct PointerSight {
    Camera view;
    Vec2 position{0};  ///< (right, down) from the centre, in picture heights.

    void fields(auto& visit) { visit(view, position); }
};

/// What reaches a scene at one tick: the pointer's place, and then at most one key or button. So a script
/// that waits for each in turn misses none.
struct UserAction {
    enum class Kind : std::uint8_t { none, key_down, key_repeat, key_up, press, release, quit };

    Kind kind = Kind::none;
    std::string key;
    std::optional<PointerSight> pointer;  ///< Nothing while it is outside the window.

    void fields(auto& visit) { visit(kind, key, pointer); }
};

class UserInput {
public:
    /// How far a scene has read.
    struct Cursor {
        std::uint64_t scene = 0;
        std::size_t record = 0;
    };

    // For the window. Scenes are known by their serials.

    /// Call this before the script runs.
    void attend() { had_user_ = has_user_ = true; }
    /// Whether this scene is playing for the first time, and before the user.
    bool is_open_for(std::uint64_t scene) const { return has_user_ && scene == open_scene_; }
    /// Adds what the open scene gets at a tick. An action that changes nothing takes no room.
    void add(std::int64_t tick, const UserAction& action);

    // For scenes.

    /// Whether the run began with a live window.
    bool had_user() const { return had_user_; }
    /// Nothing if the scene plays with no user.
    std::optional<Cursor> begin_scene(std::uint64_t scene);
    /// Ticks must be asked for in order.
    std::optional<UserAction> action_at(Cursor& cursor, std::int64_t tick) const;

private:
    RecordFile records_;
    std::map<std::uint64_t, std::size_t> first_records_;  ///< Of the scenes that the user has seen.
    std::uint64_t open_scene_ = 0;
    std::string last_pointer_;  ///< As bytes.
    bool had_user_ = false;
    bool has_user_ = false;
};

}  // namespace oscar::classes
