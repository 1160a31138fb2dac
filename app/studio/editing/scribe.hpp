#pragma once

#include "app/studio/editing/script_editor.hpp"
#include "stage/shot.hpp"

namespace oscar {

class Camera;
class Cue;
class Director;
class Object;
class Value;
struct SlotInfo;

/// Works out how a script must read for its objects to be otherwise. They are those of the current director,
/// which is running that script. What cannot be written is thrown, with the reason.
class Scribe {
public:
    /// `scene_length` is that of the running scene, in seconds.
    Scribe(const std::shared_ptr<const Source>& script, double scene_length);

    /// If keys animate the slot, it sets one.
    void set(Object& object, const SlotInfo& slot, const std::string& value);
    void set_variable(const std::string& name, const std::string& value);
    /// At the scene's present time.
    void set_key(Object& object, const SlotInfo& slot, const std::string& value);
    /// Makes a camera see `wanted` where it sees `present`, having set out from `first`. With null, makes
    /// one.
    void aim(Camera* camera, const View& first, const View& present, const View& wanted);
    /// Before the scene starts.
    void add_statement(const std::string& text);

    /// The new text.
    std::string finish();
    /// What the user may not expect.
    std::vector<std::string> remarks;

private:
    /// The one that makes it comes first.
    std::vector<MessageRun> runs_to(const Object& object) const;
    void replace_value(const Node& argument, const std::string& value);
    void add_setting(Object& object, const std::string& message, bool needs_own_statement);
    void add_to_keys(Cue& keys, const std::string& value);
    void list_in_scene(const std::string& cue);
    std::string free_name(const std::string& stem) const;

    Director& director_;
    ScriptEditor editor_;
    const Node* start_;  ///< The top-level statement that is running, if any.
    double scene_length_;
    std::vector<std::string> new_cues_;
};

/// The KEYFRAMES of the running scene that animates a slot, or null.
Cue* keys_of(Object& object, const SlotInfo& slot);
/// What keeps changing a slot, as in "the MOVE `rise`" or "a rule". Empty if nothing does.
std::string driver_of(Object& object, const SlotInfo& slot);
/// A value as a literal. Nothing if it is no number, text, truth, named object or list of these.
std::optional<std::string> spell_literal(const Value& value);
const SlotInfo* slot_named(const Object& object, const std::string& name);

}  // namespace oscar
