#include "director/saving/saved_script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "director/class.hpp"
#include "director/parts.hpp"
#include "director/saving/object_record.hpp"
#include "director/schedule.hpp"
#include "director/script_class.hpp"

namespace oscar::inline director {

namespace {

class Saver {
public:
    Saver(Director& director, const std::string& folder)
        : director_(director), folder_(folder), value_writer_(director) {}

    SavedScript save() {
        add_definitions();
        add_variables();
        gather();
        for (const auto& [serial, object] : found_) make(*object, 0);
        finish_pending();
        add_random_draws();

        std::string text = std::string(saved_script_heading) +
                           " Version 2. Run this, or read it with `<`, to restore them.\n";
        for (const std::string& line : value_writer_.unsaved) text += "-- Not saved, of " + line + "\n";
        for (const auto* part :
             {&definitions_, &plain_variables_, &creations_, &variables_, &bindings_, &final_statements_}) {
            if (!part->empty()) text += "\n" + *part;
        }
        return {std::move(text), std::move(value_writer_.unsaved)};
    }

private:
    struct Unfinished {
        Object* object;
        const Object* parent_object;  ///< Null unless `object` is a part.
        std::size_t next = 0;         ///< The index of the next setting to write.
    };

    void add_definitions() {
        if (director_.seed != 0)
            definitions_ += "seed(" + value_writer_.to_source(director_.seed, "") + ");\n";
        for (const auto& global : director_.globals.all()) {
            const Block* function = global->function;
            if (function == nullptr || function->code == nullptr) continue;
            definitions_ += SourceSpan{function->code->source, function->code->text}.spelling() + "\n";
            if (!function->captures.empty())
                value_writer_.note_unsaved("the function `" + global->name + "`",
                                           "the local variables around it");
        }
        std::set<const Class*> done;
        const std::function<void(const Class*)> add = [&](const Class* type) {
            if (type == nullptr || !type->definition || !done.insert(type).second) return;
            add(type->parent());
            definitions_ += type->definition->statement + "\n";
            const auto captures = [](const ClassDefinition::Item& part) {
                return !part.block->captures.empty();
            };
            if (std::ranges::any_of(type->definition->methods, captures))
                value_writer_.note_unsaved("the class " + type->name(), "the local variables around it");
        };
        for (const Class* type : director_.classes()) add(type);
    }

    void add_random_draws() {
        std::uint64_t draws = 0;
        for (RandomNumbers again{director_.noise_seed()}; again.state != director_.random.state; again.bits())
            ++draws;
        if (draws > 0)
            final_statements_ +=
                fmt::format("seed({}, {});\n", value_writer_.to_source(director_.seed, ""), draws);
    }

    void add_variables() {
        for (const auto& global : director_.globals.all()) {
            if (global->kind != Global::Kind::variable) continue;
            const std::size_t before = value_writer_.mentioned.size();
            const std::string value =
                value_writer_.to_source_verbatim(global->value(), "the variable `" + global->name + "`");
            if (value_writer_.names_its_object(global->name)) continue;
            (value_writer_.mentioned.size() == before ? plain_variables_ : variables_) +=
                fmt::format("let {} = {};\n", global->name, value);
        }
    }

    /// Records what has a name or is kept, and all that those mention.
    void gather() {
        const auto mention = [&](Object* object) {
            if (object != nullptr && rebuilder_of(*object) == nullptr) value_writer_.to_source(object, "");
        };
        for (const auto& global : director_.globals.all()) {
            if (global->kind == Global::Kind::object) mention(global->value().as<Object>());
        }
        for (Object* object : director_.kept<Object>()) {
            if ((object->is_script_made || object->origin_message() != nullptr) &&
                rebuilder_of(*object) == nullptr)
                value_writer_.mentioned.push_back(object);
        }
        for (Object* object : director_.schedule().script_owners()) mention(object);
        for (Object* object : director_.schedule().enrolled()) mention(object);
        for (std::size_t next = 0; next < value_writer_.mentioned.size(); ++next) {
            Object& object = *value_writer_.mentioned[next];
            if (!found_.emplace(object.serial(), &object).second) continue;
            value_writer_.name_of(object);
            if (const SentMessage* origin = object.origin_message())
                value_writer_.to_source(origin->receiver, object.description());
            records_[&object] = record_of(object, value_writer_, folder_);
        }
    }

    std::string creation_text(Object& object) {
        const std::string& name = value_writer_.name_of(object);
        if (const SentMessage* origin = object.origin_message()) {
            if (origin->message.suffix == Suffix::query)
                return fmt::format("let {} = [{} {}];", name, value_writer_.to_source(origin->receiver, ""),
                                   origin->message.spelling(director_.symbols));
            const auto* word = origin->argument.as<Forward>();
            return fmt::format(
                "let {} = [{} {} {}];", name, value_writer_.to_source(origin->receiver, ""),
                origin->message.spelling(director_.symbols),
                word != nullptr ? quote(word->spelling()) : value_writer_.to_source(origin->argument, ""));
        }
        // `new` would run a class's `init` again, and warn that a finished cue or scene is never used.
        const bool is_plain = !object.type().definition && dynamic_cast<const Awaitable*>(&object) == nullptr;
        if (!object.name().empty())
            return is_plain ? object.type().name() + " new: " + name
                            : fmt::format("[{} restore: {}]", object.type().name(), quote(name));
        return fmt::format("let {} = [{} {}];", name, object.type().name(),
                           is_plain ? "new!" : "restore: nil");
    }

    /// What a setting needs is made before it, unless that would change the order of the cast. Then the
    /// setting waits.
    void make(Object& object, int depth) {
        constexpr int max_depth = 100;
        if (!begun_.insert(&object).second) return;
        const ObjectRecord& record = records_.at(&object);
        const SentMessage* origin = object.origin_message();
        auto* parent_object = origin != nullptr ? origin->receiver.as<Object>() : nullptr;
        if (parent_object != nullptr && records_.contains(parent_object)) make(*parent_object, depth + 1);

        for (const ObjectRecord::Setting& setting : record.settings) {
            for (Object* needed : setting.dependencies) {
                if (depth < max_depth && needed->origin_message() == nullptr && !is_drawn_in_order(*needed))
                    make(*needed, depth + 1);
            }
        }
        Unfinished rest{&object, records_.contains(parent_object) ? parent_object : nullptr};
        if (!write_ready_settings(rest)) unfinished_.push_back(rest);
        for (const std::string& line : record.bindings) bindings_ += line + "\n";
        for (const std::string& line : record.final_statements) final_statements_ += line + "\n";
    }

    /// Writes the settings whose dependencies exist by now. True once all have been written.
    bool write_ready_settings(Unfinished& rest, bool is_forced = false) {
        Object& object = *rest.object;
        const bool is_new = !made_.contains(&object);
        if (is_new && rest.parent_object != nullptr && !finished_.contains(rest.parent_object) && !is_forced)
            return false;
        const std::vector<ObjectRecord::Setting>& settings = records_.at(&object).settings;
        std::vector<std::string> ready;
        const auto is_made = [&](const Object* one) { return is_forced || made_.contains(one); };
        for (; rest.next < settings.size() && std::ranges::all_of(settings[rest.next].dependencies, is_made);
             ++rest.next)
            ready.push_back(settings[rest.next].text);
        const std::string& name = value_writer_.name_of(object);
        if (is_new || !ready.empty())
            creations_ += statement(is_new ? creation_text(object) : name, name, ready);
        made_.insert(&object);
        if (rest.next == settings.size()) finished_.insert(&object);
        return rest.next == settings.size();
    }

    void finish_pending() {
        while (!unfinished_.empty()) {
            const std::size_t length = creations_.size();
            std::vector<Unfinished> left;
            for (Unfinished& rest : unfinished_) {
                if (!write_ready_settings(rest)) left.push_back(rest);
            }
            unfinished_ = std::move(left);
            if (creations_.size() > length || unfinished_.empty()) continue;
            // No progress: break the cycle, usually of an object that waits for its own part.
            const auto part = std::ranges::find_if(
                unfinished_, [&](const Unfinished& rest) { return !made_.contains(rest.object); });
            if (part != unfinished_.end())
                finished_.insert(part->parent_object);
            else
                write_ready_settings(unfinished_.front(), true);
        }
    }

    bool is_drawn_in_order(const Object& object) const {
        const Class* members = director_.find_class("CAST_MEMBER");
        return members != nullptr && object.type().derives_from(*members);
    }

    static std::string statement(std::string text, const std::string& name,
                                 const std::vector<std::string>& settings) {
        constexpr std::size_t max_width = 100;
        // Short settings go inside the brackets that make the object.
        if (text.ends_with("new!];") && text.size() + joined(settings, " ").size() < max_width &&
            std::ranges::none_of(settings,
                                 [](const std::string& one) { return one.find('\n') != std::string::npos; }))
            return text.insert(text.size() - 2, settings.empty() ? "" : " " + joined(settings, " ")) + "\n";
        if (text.ends_with(';')) {
            if (settings.empty()) return text + "\n";
            return text + "\n" + statement(name, name, settings);
        }
        if (settings.empty() && text.starts_with('[')) return text.substr(1, text.size() - 2) + ";\n";
        std::size_t line_start = 0;
        for (const std::string& setting : settings) {
            const bool breaks = text.size() - line_start + setting.size() >= max_width && text != name;
            if (breaks) line_start = text.size();
            text += (breaks ? "\n    " : " ") + setting;
        }
        return text + ";\n";
    }

    Director& director_;
    const std::string& folder_;
    ValueWriter value_writer_;
    std::map<std::uint64_t, Object*> found_;  ///< By serial.
    std::unordered_map<const Object*, ObjectRecord> records_;
    std::vector<Unfinished> unfinished_;
    std::unordered_set<const Object*> begun_;
    std::unordered_set<const Object*> made_;
    std::unordered_set<const Object*> finished_;  ///< With all their settings.

    std::string definitions_;
    std::string plain_variables_;
    std::string creations_;
    std::string variables_;

    std::string bindings_;
    std::string final_statements_;
};

}  // namespace

SavedScript save_objects(Director& director, const std::string& folder) {
    const Heap::Pause pause(director.heap);
    return Saver(director, folder).save();
}

}  // namespace oscar::inline director
