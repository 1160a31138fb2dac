#pragma once

// Describes the current director's objects as JSON, for the page's tree, inspector, panels and handles.

#include "app/common/json.hpp"
#include "stage/shot.hpp"

namespace oscar::inline director {
class Object;
}

namespace oscar::app {

class ScriptEditor;

/// The objects that are visible to a script, in groups, with actors under their parents.
Json object_tree();
/// A control for each slot, from its declaration. With `variables_id`, for each top-level `let`.
Json inspect(const std::string& id, const ScriptEditor& script);
/// The script's own CONTROLS and KEYMAPs.
Json script_controls(const ScriptEditor& script);
/// The handles of the lights, and of `selected`, which may be null and is being moved by `shift`.
Json handles(Object* selected, const Camera& view, const Vec3& shift);

}  // namespace oscar::app
