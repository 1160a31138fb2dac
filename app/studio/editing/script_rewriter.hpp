#pragma once

// Turns changes to objects into edits of the script's text. The objects belong to the current director, which
// must be running that script. A change that cannot be written throws an Error with the reason.

#include <functional>

#include "app/studio/editing/script_editor.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {
class Cue;
class SceneCamera;
}  // namespace oscar::classes

namespace oscar::inline director {
class Object;
class Director;
class Value;
struct SlotInfo;
}  // namespace oscar::inline director

namespace oscar::app {

class ScriptRewriter {
public:
    /// `scene_length` is that of the running scene, in seconds.
    ScriptRewriter(const std::shared_ptr<const Source>& script, double scene_length);

    /// Sets a slot to a value given as script text. If keyframes animate the slot, sets a key instead.
    void set(Object& object, const SlotInfo& slot, const std::string& value);
    void set_variable(const std::string& name, const std::string& value);
    /// Sets a key at the scene's present time.
    void set_key(Object& object, const SlotInfo& slot, const std::string& value);
    /// Moves the key at the present time by `seconds`, or removes it if that is empty.
    void shift_key(classes::Cue& keys, std::optional<double> seconds);
    /// Edits the script so that a camera now at `present` is at `wanted`; a null `camera` adds one.
    /// `view_at_start(n)` is the camera at the start of the nth scene before this one.
    void aim(classes::SceneCamera* camera, const std::function<Camera(std::size_t)>& view_at_start,
             const Camera& present, const Camera& wanted);
    /// Inserts a statement before the one that starts the scene.
    void add_statement(const std::string& text);

    /// The new text.
    std::string finish();
    /// Notes on side effects that the user may not expect.
    std::vector<std::string> remarks;

private:
    /// The message runs that are sent to an object, starting with the one that makes it.
    std::vector<MessageRun> runs_to(const Object& object) const;
    /// Replaces an argument. List items that are unchanged from `present` keep their text.
    void replace_value(const parser::Node& argument, const std::string& value,
                       const std::string& present = "");
    /// Adds a message to a run, replacing any that set the same slot to a literal.
    void set_in_run(Object& object, const SlotInfo& slot, const MessageRun& run, const std::string& message);
    /// A `key:` message whose time is a literal number.
    struct WrittenKey {
        MessageRun run;
        const parser::Node* message;
        double time;
        bool is_present;
    };
    std::vector<WrittenKey> written_keys(classes::Cue& keys) const;
    void add_setting(Object& object, const std::string& message, bool needs_own_statement);
    void add_to_keys(classes::Cue& keys, const std::string& value, const std::string& present_value = "");
    /// Replaces the positioning messages in `runs`, which gave `before`, with ones that give `view`.
    void set_camera_pose(classes::SceneCamera& camera, const std::vector<MessageRun>& runs,
                         const Camera& before, const Camera& view);
    void list_in_scene(const std::string& cue);
    std::string free_name(const std::string& stem) const;

    Director& director_;
    ScriptEditor editor_;
    const parser::Node* start_;  ///< The top-level statement that is running, if any.
    double scene_length_;
    std::vector<std::string> new_cues_;
};

/// The KEYFRAMES of the running scene that animates a slot, or null.
classes::Cue* keys_of(Object& object, const SlotInfo& slot);
/// What keeps changing a slot, as in "the MOVE `rise`" or "a rule". Empty if nothing does.
std::string driver_of(Object& object, const SlotInfo& slot);
/// A value as a literal. Nothing unless it is a finite number, text, boolean, nil, named object or a list of
/// these.
std::optional<std::string> to_literal(const Value& value, int digits = 10);
const SlotInfo* slot_named(const Object& object, const std::string& name);

}  // namespace oscar::app
