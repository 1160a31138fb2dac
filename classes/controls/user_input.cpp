#include "classes/controls/user_input.hpp"

#include <utility>

#include "base/archive.hpp"

namespace oscar::classes {
namespace {

struct RecordedAction {
    std::uint64_t scene = 0;
    std::int64_t tick = 0;
    UserAction action;

    void fields(auto& visit) { visit(scene, tick, action); }
};

}  // namespace

void UserInput::add(std::int64_t tick, const UserAction& action) {
    const std::string pointer = to_bytes(action.pointer);
    if (std::exchange(last_pointer_, pointer) == pointer && action.kind == UserAction::Kind::none) return;
    records_.add(to_bytes(RecordedAction{open_scene_, tick, action}));
    if (action.kind == UserAction::Kind::quit) has_user_ = false;
}

std::optional<UserInput::Cursor> UserInput::begin_scene(std::uint64_t scene) {
    const bool is_new = has_user_ && first_records_.try_emplace(scene, records_.size()).second;
    open_scene_ = is_new ? scene : 0;
    last_pointer_.clear();
    const auto first = first_records_.find(scene);
    return first != first_records_.end() ? std::optional(Cursor{scene, first->second}) : std::nullopt;
}

std::optional<UserAction> UserInput::action_at(Cursor& cursor, std::int64_t tick) const {
    if (cursor.record == records_.size()) return std::nullopt;
    auto next = from_bytes<RecordedAction>(records_[cursor.record]);
    if (next.scene != cursor.scene || next.tick != tick) return std::nullopt;
    ++cursor.record;
    return std::move(next.action);
}

}  // namespace oscar::classes
