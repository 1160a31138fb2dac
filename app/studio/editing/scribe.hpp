#pragma once

#include <functional>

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
    /// Moves the key of the present time, or with nothing removes it.
    void shift_key(Cue& keys, std::optional<double> seconds);
    /// Makes a camera see `wanted` where it sees `present`; with null, makes one. `view_at_start` is where it
    /// stood when this scene began, or one so many scenes before.
    void aim(Camera* camera, const std::function<View(std::size_t)>& view_at_start, const View& present,
             const View& wanted);
    /// Before the scene starts.
    void add_statement(const std::string& text);

    /// The new text.
    std::string finish();
    /// What the user may not expect.
    std::vector<std::string> remarks;

private:
    /// The one that makes it comes first.
    std::vector<MessageRun> runs_to(const Object& object) const;
    /// Of a list, the items that are as in `present` stay as they were written.
    void replace_value(const Node& argument, const std::string& value, const std::string& present = "");
    /// In place of those in a run that set the same thing.
    void set_in_run(Object& object, const SlotInfo& slot, const MessageRun& run, const std::string& message);
    /// Each `key:` whose time is a number.
    struct WrittenKey {
        MessageRun run;
        const Node* message;
        double time;
        bool is_present;
    };
    std::vector<WrittenKey> written_keys(Cue& keys) const;
    void add_setting(Object& object, const std::string& message, bool needs_own_statement);
    void add_to_keys(Cue& keys, const std::string& value, const std::string& present_value = "");
    /// In place of what the runs say, which has led to `before`.
    void place(Camera& camera, const std::vector<MessageRun>& runs, const View& before, const View& view);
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
std::optional<std::string> spell_literal(const Value& value, int digits = 10);
const SlotInfo* slot_named(const Object& object, const std::string& name);

}  // namespace oscar
