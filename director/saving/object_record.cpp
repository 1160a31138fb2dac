#include "director/saving/object_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/parts.hpp"
#include "director/save_instructions.hpp"
#include "director/slot_access.hpp"

namespace oscar::inline director {

namespace {

namespace fs = std::filesystem;

class ObjectSerializer {
public:
    ObjectSerializer(Object& object, ValueWriter& value_writer, const std::string& folder)
        : object_(object),
          director_(object.director()),
          value_writer_(value_writer),
          folder_(folder),
          owner_(object.description()) {}

    ObjectRecord record() {
        const std::vector<const SlotInfo*> slots = readable_slots();
        SaveInstructions instructions{.calls = object_.recorded_calls()};
        object_.on_save(instructions);
        add_parts(instructions);
        for (const std::string& what : instructions.unsaved) value_writer_.note_unsaved(owner_, what);
        for (const Value& part : instructions.parts) value_writer_.to_source(part, owner_);
        for (const SentMessage& sent : instructions.last_calls)
            record_.final_statements.push_back(
                value_writer_.to_source(sent.receiver.is_nil() ? &object_ : sent.receiver, owner_) + " " +
                text_of(sent) + ";");
        std::vector<ObjectRecord::Setting> calls(instructions.calls.size());
        std::ranges::transform(instructions.calls, calls.begin(), [&](const SentMessage& sent) {
            return setting([&] { return text_of(sent); });
        });

        for (const SlotInfo* slot : slots) {
            const std::size_t left_out = value_writer_.links_left_out;
            if (std::ranges::count(instructions.omitted_slots, slot->name) == 0 &&
                is_worth_saving(*slot, slots, instructions.calls))
                record_.settings.push_back(setting([&] { return text_of(*slot); }));
            // A script's slot must have a value, but a built-in one may refuse `nil`.
            if (left_out != value_writer_.links_left_out && slot->script_index < 0)
                record_.settings.pop_back();
            add_bindings(*slot);
        }
        record_.settings.insert(record_.settings.end(), calls.begin(), calls.end());
        for (const std::string& selector : object_.own_selectors()) {
            const Message message = Message::from_selector(director_.symbols, selector);
            record_.settings.push_back(setting([&] {
                return fmt::format(
                    "method: ({}, {})", quote(selector),
                    value_writer_.to_source(object_.own_method(message.name, message.suffix), owner_));
            }));
        }
        return std::move(record_);
    }

private:
    void add_parts(SaveInstructions& instructions) const {
        const Parts* parts = object_.made_parts();
        if (parts == nullptr) return;
        std::vector<Value> fixed;
        std::ranges::copy_if(parts->fixed(), std::back_inserter(fixed),
                             [](const Object* part) { return !part->is_deleted(); });
        if (!fixed.empty()) instructions.send_last(object_, "own:", director_.heap.list(std::move(fixed)));
        if (object_.type().traits.parts_blocks.empty()) return;
        instructions.send_last(object_, "rebuild!");
        if (parts->differ_from_a_new_build())
            instructions.unsaved.emplace_back("what chance or later messages did to its `parts`");
    }

    Cause cause_of(const SlotInfo& slot) const { return slot.storage(object_).cause(); }

    /// The name in the script's message that last wrote it. Empty if no script did.
    std::string writer_of(const SlotInfo& slot) const {
        const Causes::Record& record = director_.causes()[cause_of(slot)];
        if (cause_of(slot) <= by_correction || !record.originator.empty()) return "";
        const Message& message = record.message;
        const auto first_index = std::ranges::find(message.rest, symbol::element);
        const std::size_t steps =
            first_index - message.rest.begin() - (message.component() != whole_slot ? 1 : 0);
        const Symbol name = steps > 0 ? message.rest[steps - 1] : message.name;
        const Member* member = object_.type().find(Message{name, message.suffix});
        return member != nullptr && member->slot != nullptr ? member->slot->name
                                                            : director_.symbols.name(name);
    }

    /// The slots that are set or bound, in the order of the script's lines, and one for each storage.
    std::vector<const SlotInfo*> readable_slots() {
        std::vector<const SlotInfo*> found;
        for (const SlotInfo* slot : object_.type().slots()) {
            const SlotBase& storage = slot->storage(object_);
            try {
                storage.observe();
                if (!storage.is_set() && !storage.is_watched()) continue;
                slot->read(object_);
            } catch (const Error& error) {
                if (error.kind >= Error::Kind::interrupted) throw;
                value_writer_.note_unsaved(owner_,
                                           fmt::format("its `{}`, since {}", slot->name, error.message));
                continue;
            }
            const auto same_storage = std::ranges::find(
                found, &storage, [&](const SlotInfo* other) { return &other->storage(object_); });
            if (same_storage == found.end())
                found.push_back(slot);
            else if (writer_of(*slot) == slot->name)
                *same_storage = slot;
        }
        // A file comes first, since the other settings speak of what is in it.
        std::ranges::stable_sort(found, {}, [&](const SlotInfo* slot) {
            return std::pair(!names_file(*slot),
                             cause_of(*slot) > by_correction ? cause_of(*slot) : ~Cause{0});
        });
        return found;
    }

    static bool names_file(const SlotInfo& slot) { return slot.type.starts_with("a file name"); }

    bool is_worth_saving(const SlotInfo& slot, const std::vector<const SlotInfo*>& all,
                         const std::vector<SentMessage>& calls) const {
        if (!slot.storage(object_).is_set()) return false;
        if (names_file(slot) && slot.read(object_).is_nil()) return false;
        const std::string writer = writer_of(slot);
        if (writer.empty() || writer == slot.name) return true;
        // A value that another setting or a recorded call produced will be produced again.
        const Cause cause = cause_of(slot);
        if (std::ranges::any_of(
                all,
                [&](const SlotInfo* other) { return other->name == writer && cause_of(*other) == cause; }) ||
            std::ranges::any_of(calls, [&](const SentMessage& sent) { return sent.message.cause == cause; }))
            return false;
        if (const SentMessage* origin = object_.origin_message()) {
            const bool is_own = object_.type().find(director_.symbols.intern(writer)) != nullptr;
            return is_own && writer != "new" && writer != director_.symbols.name(origin->message.name);
        }
        if (writer != "new" && writer != "restore") return true;
        const Value value = slot.read(object_);
        auto* made = value.as<Object>();
        const auto is_set = [&](const SlotInfo* inner) { return inner->storage(*made).is_set(); };
        return made != nullptr && (made->is_script_made || std::ranges::any_of(made->type().slots(), is_set));
    }

    Value value_of(const SlotInfo& slot) const {
        const Value value = slot.read(object_);
        if (slot.type.starts_with("a colour")) return as_hex(value);
        return names_file(slot) ? relative_to_folder(value, director_.causes()[cause_of(slot)].span) : value;
    }

    /// Gives the colour as "#rrggbb" if that is exact, and otherwise unchanged.
    Value as_hex(const Value& color) const {
        const auto* list = color.as<List>();
        if (list == nullptr || list->items.size() != 3) return color;
        std::string hex = "#";
        for (const Value& channel : list->items) {
            const double level = channel.is_number() ? std::round(channel.number() * 255) : -1;
            if (level < 0 || level > 255 || level / 255 != channel.number()) return color;
            hex += fmt::format("{:02x}", static_cast<int>(level));
        }
        return director_.heap.text(hex);
    }

    Value relative_to_folder(const Value& names, const SourceSpan& given_at) const {
        if (const auto* list = names.as<List>()) {
            std::vector<Value> items(list->items.begin(), list->items.end());
            for (Value& item : items) item = relative_to_folder(item, given_at);
            return director_.heap.list(std::move(items));
        }
        const auto* name = names.as<Text>();
        if (name == nullptr || name->text == "-" || name->text.starts_with("package://") ||
            fs::path(name->text).is_absolute())
            return names;
        const fs::path path =
            fs::absolute(director_.resolve_file(std::string(name->text), given_at)).lexically_normal();
        return director_.heap.text(path.lexically_relative(fs::path(folder_).lexically_normal()).string());
    }

    std::string text_of(const SlotInfo& slot) {
        return slot.name + "= " +
               (slot.script_index >= 0 ? value_writer_.to_source_verbatim(value_of(slot), owner_)
                                       : value_writer_.to_source(value_of(slot), owner_));
    }

    std::string text_of(const SentMessage& sent) {
        const std::string selector = sent.message.spelling(director_.symbols);
        return takes_argument(sent.message.suffix)
                   ? selector + " " + value_writer_.to_source(sent.argument, owner_)
                   : selector;
    }

    ObjectRecord::Setting setting(const std::function<std::string()>& spell) {
        const auto first = std::ssize(value_writer_.mentioned);
        std::string text = spell();
        return {std::move(text), {value_writer_.mentioned.begin() + first, value_writer_.mentioned.end()}};
    }

    /// Skips rules with an owner and rules that no script wrote: whatever made them will make them again.
    void add_bindings(const SlotInfo& slot) {
        const std::size_t before = record_.bindings.size();
        for (const Rule& rule : slot.storage(object_).rules_of_scripts()) {
            const std::vector<int> indices = indices_of(rule.component, rule.inner);
            const std::string share =
                rule.split_steps > 0 ? ")" + subscripts(std::span(indices).last(rule.split_steps)) : "";
            const std::size_t left_out = value_writer_.links_left_out;
            std::string statement = value_writer_.binding_to_source(
                fmt::format("{} {}{}~ {}", value_writer_.name_of(object_),
                            rule.slot.empty() ? slot.name : std::string(rule.slot), element_spelling(rule),
                            share.empty() ? "" : "("),
                *rule.keep_alive.as<Block>(), share, owner_);
            if (left_out == value_writer_.links_left_out) record_.bindings.push_back(std::move(statement));
        }
        // A value that was set holds until an input changes.
        if (record_.bindings.size() > before && cause_of(slot) > by_correction)
            record_.final_statements.insert(record_.final_statements.begin(),
                                            value_writer_.name_of(object_) + " " + text_of(slot) + ";");
    }

    Object& object_;
    Director& director_;
    ValueWriter& value_writer_;
    const std::string& folder_;
    std::string owner_;
    ObjectRecord record_;
};

}  // namespace

ObjectRecord record_of(Object& object, ValueWriter& value_writer, const std::string& folder) {
    return ObjectSerializer(object, value_writer, folder).record();
}

}  // namespace oscar::inline director
