#include "director/saving/object_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/restatement.hpp"
#include "director/slots/binding_engine.hpp"

namespace oscar {

namespace {

namespace fs = std::filesystem;

class Recorder {
public:
    Recorder(Object& object, Speller& speller, const std::string& folder)
        : object_(object),
          director_(object.director()),
          speller_(speller),
          folder_(folder),
          owner_(object.description()) {}

    ObjectRecord record() {
        const std::vector<const SlotInfo*> slots = readable_slots();
        Restatement said{.calls = object_.remembered_calls()};
        object_.restate(said);
        for (const std::string& what : said.lost) speller_.lose(owner_, what);
        for (const Value& part : said.parts) speller_.spell(part, owner_);
        for (const SentMessage& sent : said.last_calls)
            record_.last_words.push_back(
                speller_.spell(sent.receiver.is_nil() ? &object_ : sent.receiver, owner_) + " " +
                text_of(sent) + ";");
        std::vector<ObjectRecord::Setting> calls(said.calls.size());
        std::ranges::transform(said.calls, calls.begin(),
                               [&](const SentMessage& sent) { return setting([&] { return text_of(sent); }); });

        for (const SlotInfo* slot : slots) {
            if (std::ranges::count(said.left_out, slot->name) == 0 &&
                is_worth_saving(*slot, slots, said.calls))
                record_.settings.push_back(setting([&] { return text_of(*slot); }));
            add_bindings(*slot);
        }
        record_.settings.insert(record_.settings.end(), calls.begin(), calls.end());
        for (const std::string& selector : object_.own_selectors()) {
            const Message message = Message::from_selector(director_.symbols, selector);
            record_.settings.push_back(setting([&] {
                return fmt::format("method: ({}, {})", quote(selector),
                                   speller_.spell(object_.own_method(message.name, message.suffix), owner_));
            }));
        }
        return std::move(record_);
    }

private:
    Cause cause_of(const SlotInfo& slot) const { return slot.home(object_).cause(); }

    /// The name in the script's message that last wrote it. Empty if no script did.
    std::string writer_of(const SlotInfo& slot) const {
        const Causes::Record& record = director_.causes()[cause_of(slot)];
        if (cause_of(slot) <= by_correction || !record.doer.empty()) return "";
        const Message& message = record.message;
        const std::size_t steps = message.rest.size() - (message.component() != whole_slot ? 1 : 0);
        const Symbol name = steps > 0 ? message.rest[steps - 1] : message.name;
        const Member* member = object_.type().find(Message{name, message.suffix});
        return member != nullptr && member->slot != nullptr ? member->slot->name
                                                            : director_.symbols.name(name);
    }

    /// The slots that are set or bound, in the order of the script's lines, and one for each storage.
    std::vector<const SlotInfo*> readable_slots() {
        std::vector<const SlotInfo*> found;
        for (const SlotInfo* slot : object_.type().slots()) {
            const Tracked& home = slot->home(object_);
            try {
                home.observe();
                if (!home.is_set() && !home.is_watched()) continue;
                slot->read(object_);
            } catch (const Error& error) {
                if (error.kind >= Error::Kind::interrupted) throw;
                speller_.lose(owner_, fmt::format("its `{}`, since {}", slot->name, error.message));
                continue;
            }
            const auto twin =
                std::ranges::find(found, &home, [&](const SlotInfo* other) { return &other->home(object_); });
            if (twin == found.end())
                found.push_back(slot);
            else if (writer_of(*slot) == slot->name)
                *twin = slot;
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
        if (!slot.home(object_).is_set()) return false;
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
        const auto is_set = [&](const SlotInfo* inner) { return inner->home(*made).is_set(); };
        return made != nullptr && (made->is_script_made || std::ranges::any_of(made->type().slots(), is_set));
    }

    Value value_of(const SlotInfo& slot) const {
        const Value value = slot.read(object_);
        if (slot.type.starts_with("a colour")) return as_hex(value);
        return names_file(slot) ? seen_from_folder(value, director_.causes()[cause_of(slot)].place) : value;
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

    Value seen_from_folder(const Value& names, const Place& given_at) const {
        if (const auto* list = names.as<List>()) {
            std::vector<Value> items(list->items.begin(), list->items.end());
            for (Value& item : items) item = seen_from_folder(item, given_at);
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
               (slot.script_index >= 0 ? speller_.spell_as_is(value_of(slot), owner_)
                                       : speller_.spell(value_of(slot), owner_));
    }

    std::string text_of(const SentMessage& sent) {
        const std::string selector = sent.message.spelling(director_.symbols);
        return takes_argument(sent.message.suffix) ? selector + " " + speller_.spell(sent.argument, owner_)
                                                   : selector;
    }

    ObjectRecord::Setting setting(const std::function<std::string()>& spell) {
        const auto first = std::ssize(speller_.mentioned);
        std::string text = spell();
        return {std::move(text), {speller_.mentioned.begin() + first, speller_.mentioned.end()}};
    }

    /// Skips rules with an owner and rules that no script wrote: whatever made them will make them again.
    void add_bindings(const SlotInfo& slot) {
        const Watch* watch = slot.home(object_).watch();
        if (watch == nullptr) return;
        const auto add = [&](const Rule& rule) {
            const auto* expression = rule.keep_alive.as<Block>();
            if (expression == nullptr || !rule.owner.is_nil()) return;
            const std::string component =
                rule.component == whole_slot ? "" : std::string(".") + "xyzw"[std::min(rule.component, 3)];
            if (rule.component > 2)
                return speller_.lose(
                    owner_, fmt::format("the binding of item {} of its `{}`", rule.component, slot.name));
            record_.bindings.push_back(speller_.spell_binding(
                fmt::format("{} {}{}~ {}", speller_.name_of(object_),
                            rule.slot.empty() ? slot.name : std::string(rule.slot), component,
                            rule.is_split_off ? "(" : ""),
                *expression, rule.is_split_off ? fmt::format(")[{}]", rule.component) : "", owner_));
        };
        const std::size_t before = record_.bindings.size();
        for (const Rule& rule : watch->displaced) add(rule);
        for (const auto& binding : watch->bindings) add(binding->rule);
        // A value that was set holds until an input changes.
        if (record_.bindings.size() > before && cause_of(slot) > by_correction)
            record_.last_words.insert(record_.last_words.begin(),
                                      speller_.name_of(object_) + " " + text_of(slot) + ";");
    }

    Object& object_;
    Director& director_;
    Speller& speller_;
    const std::string& folder_;
    std::string owner_;
    ObjectRecord record_;
};

}  // namespace

ObjectRecord record_of(Object& object, Speller& speller, const std::string& folder) {
    return Recorder(object, speller, folder).record();
}

}  // namespace oscar
