#include "director/references.hpp"

#include "director/client_code.hpp"
#include "director/compiler.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {
namespace {

void visit_inside(const Value& value, const std::function<void(const Value&)>& visit, int depth) {
    if (depth > parser::max_script_nesting) throw Error("a collection contains itself");
    const Value item = resolved(value);
    const auto* object = item.as<Object>();
    if (item.is_nil() || (object != nullptr && object->is_deleted())) return;
    const std::vector<Value>* members = object != nullptr ? object->members() : nullptr;
    const auto* list = item.as<List>();
    if (list == nullptr && members == nullptr) return visit(value);
    for (const Value& member : list != nullptr ? list->items : std::span<const Value>(*members))
        visit_inside(member, visit, depth + 1);
}

std::shared_ptr<const Source> source_of_action(const Director& director, const Text& text) {
    auto source = source_in_text(director, text, "<action>");
    const std::uint64_t client = source->is_computed ? client_behind_write(director) : 0;
    if (client == 0) return source;
    // Nothing else records which client wrote a text that a binding or a cue passes on.
    Source attributed = *source;
    attributed.client = client;
    return std::make_shared<Source>(std::move(attributed));
}

/// Whether `value` is an action. Compiles the strings in it.
bool prepare_action(const Value& value) {
    const Value item = resolved(value);
    if (auto* text = item.as<Text>()) {
        Director& director = Director::current();
        if (text->action.is_nil()) text->action = compile_action(director, source_of_action(director, *text));
        return true;
    }
    if (const auto* list = item.as<List>())
        return std::all_of(list->items.begin(), list->items.end(), prepare_action);
    return item.is(Type::block);
}

}  // namespace

void for_each_inside(const Value& value, const std::function<void(const Value&)>& visit) {
    visit_inside(value, visit, 0);
}

std::vector<Value> Action::blocks() const {
    std::vector<Value> found;
    for_each_inside(value_, [&](const Value& item) {
        const auto* text = resolved(item).as<Text>();
        found.push_back(text != nullptr ? text->action : resolved(item));
    });
    return found;
}

void Action::run(Object& self, const char* what) const {
    if (is_empty()) return;
    Director& director = self.director();
    const Heap::Root root(director.heap, value_);  // the action may replace itself
    try {
        for (const Value& block : blocks()) director.interpreter().call(*block.as<Block>(), &self, {});
    } catch (Error& error) {
        error.add_context(std::string("in ") + what + " of " + self.description());
        throw;
    }
}

std::optional<Action> Convert<Action>::from(const Value& value) {
    if (!value.is_nil() && !prepare_action(value)) return std::nullopt;
    Action action;
    action.value_ = resolved(value);
    return action;
}

Value Convert<Action>::to(Heap& /*heap*/, const Action& item) {
    return item.value_;
}

}  // namespace oscar::inline director
