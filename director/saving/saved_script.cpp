#include "director/saving/saved_script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "director/class.hpp"
#include "director/saving/object_record.hpp"
#include "director/schedule.hpp"
#include "director/script_class.hpp"

namespace oscar {

namespace {

class Saver {
public:
    Saver(Director& director, const std::string& folder)
        : director_(director), folder_(folder), speller_(director) {}

    SavedScript save() {
        add_definitions();
        add_variables();
        gather();
        for (const auto& [serial, object] : found_) make(*object, 0);
        finish_the_rest();
        add_random_draws();

        std::string text = std::string(saved_script_heading) +
                           " Version 2. Run this, or read it with `<`, to restore them.\n";
        for (const std::string& line : speller_.lost) text += "-- Not saved, of " + line + "\n";
        for (const auto* part :
             {&definitions_, &plain_variables_, &making_, &variables_, &bindings_, &last_words_}) {
            if (!part->empty()) text += "\n" + *part;
        }
        return {std::move(text), std::move(speller_.lost)};
    }

private:
    struct Unfinished {
        Object* object;
        const Object* whole;   ///< Null unless `object` is a part.
        std::size_t next = 0;  ///< The index of the next setting to write.
    };

    void add_definitions() {
        if (director_.seed != 0) definitions_ += "seed(" + speller_.spell(director_.seed, "") + ");\n";
        for (const auto& global : director_.globals.all()) {
            const Block* function = global->function;
            if (function == nullptr || function->code == nullptr) continue;
            definitions_ += Place{function->code->source, function->code->text}.spelling() + "\n";
            if (!function->captures.empty())
                speller_.lose("the function `" + global->name + "`", "the local variables around it");
        }
        std::set<const Class*> done;
        const std::function<void(const Class*)> add = [&](const Class* type) {
            if (type == nullptr || !type->definition || !done.insert(type).second) return;
            add(type->parent());
            definitions_ += type->definition->statement + "\n";
            const auto captures = [](const ClassDefinition::Part& part) {
                return !part.block->captures.empty();
            };
            if (std::ranges::any_of(type->definition->methods, captures))
                speller_.lose("the class " + type->name(), "the local variables around it");
        };
        for (const Class* type : director_.classes()) add(type);
    }

    void add_random_draws() {
        std::uint64_t draws = 0;
        for (RandomNumbers again{director_.noise_seed()}; again.state != director_.random.state; again.bits())
            ++draws;
        if (draws > 0)
            last_words_ += fmt::format("seed({}, {});\n", speller_.spell(director_.seed, ""), draws);
    }

    void add_variables() {
        for (const auto& global : director_.globals.all()) {
            if (global->kind != Global::Kind::variable) continue;
            const std::size_t before = speller_.mentioned.size();
            const std::string value =
                speller_.spell_as_is(global->value(), "the variable `" + global->name + "`");
            if (speller_.has_lent(global->name)) continue;
            (speller_.mentioned.size() == before ? plain_variables_ : variables_) +=
                fmt::format("let {} = {};\n", global->name, value);
        }
    }

    /// Records what has a name or is kept, and all that those mention.
    void gather() {
        for (const auto& global : director_.globals.all()) {
            if (global->kind == Global::Kind::object) speller_.spell(global->value(), "");
        }
        for (Object* object : director_.kept<Object>()) {
            if (object->is_script_made || object->origin_message() != nullptr)
                speller_.mentioned.push_back(object);
        }
        for (Object* object : director_.schedule().script_owners()) speller_.spell(object, "");
        for (Object* object : director_.schedule().enrolled()) speller_.spell(object, "");
        for (std::size_t next = 0; next < speller_.mentioned.size(); ++next) {
            Object& object = *speller_.mentioned[next];
            if (!found_.emplace(object.serial(), &object).second) continue;
            speller_.name_of(object);
            if (const SentMessage* origin = object.origin_message())
                speller_.spell(origin->receiver, object.description());
            records_[&object] = record_of(object, speller_, folder_);
        }
    }

    std::string first_words(Object& object) {
        const std::string& name = speller_.name_of(object);
        if (const SentMessage* origin = object.origin_message()) {
            const auto* word = origin->argument.as<Forward>();
            return fmt::format(
                "let {} = [{} {} {}];", name, speller_.spell(origin->receiver, ""),
                origin->message.spelling(director_.symbols),
                word != nullptr ? quote(word->spelling()) : speller_.spell(origin->argument, ""));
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
        constexpr int deepest = 100;
        if (!begun_.insert(&object).second) return;
        const ObjectRecord& record = records_.at(&object);
        const SentMessage* origin = object.origin_message();
        auto* whole = origin != nullptr ? origin->receiver.as<Object>() : nullptr;
        if (whole != nullptr && records_.contains(whole)) make(*whole, depth + 1);

        for (const ObjectRecord::Setting& setting : record.settings) {
            for (Object* needed : setting.needs) {
                if (depth < deepest && needed->origin_message() == nullptr && !is_drawn_in_order(*needed))
                    make(*needed, depth + 1);
            }
        }
        Unfinished rest{&object, records_.contains(whole) ? whole : nullptr};
        if (!go_on(rest)) unfinished_.push_back(rest);
        for (const std::string& line : record.bindings) bindings_ += line + "\n";
        for (const std::string& line : record.last_words) last_words_ += line + "\n";
    }

    /// Writes the settings whose dependencies exist by now. True once all have been written.
    bool go_on(Unfinished& rest, bool is_forced = false) {
        Object& object = *rest.object;
        const bool is_new = !made_.contains(&object);
        if (is_new && rest.whole != nullptr && !finished_.contains(rest.whole) && !is_forced) return false;
        const std::vector<ObjectRecord::Setting>& settings = records_.at(&object).settings;
        std::vector<std::string> ready;
        const auto is_made = [&](const Object* one) { return is_forced || made_.contains(one); };
        for (; rest.next < settings.size() && std::ranges::all_of(settings[rest.next].needs, is_made);
             ++rest.next)
            ready.push_back(settings[rest.next].text);
        const std::string& name = speller_.name_of(object);
        if (is_new || !ready.empty()) making_ += statement(is_new ? first_words(object) : name, name, ready);
        made_.insert(&object);
        if (rest.next == settings.size()) finished_.insert(&object);
        return rest.next == settings.size();
    }

    void finish_the_rest() {
        while (!unfinished_.empty()) {
            const std::size_t length = making_.size();
            std::vector<Unfinished> left;
            for (Unfinished& rest : unfinished_) {
                if (!go_on(rest)) left.push_back(rest);
            }
            unfinished_ = std::move(left);
            if (making_.size() > length || unfinished_.empty()) continue;
            // No progress: break the cycle, usually of an object that waits for its own part.
            const auto part = std::ranges::find_if(
                unfinished_, [&](const Unfinished& rest) { return !made_.contains(rest.object); });
            if (part != unfinished_.end())
                finished_.insert(part->whole);
            else
                go_on(unfinished_.front(), true);
        }
    }

    bool is_drawn_in_order(const Object& object) const {
        const Class* members = director_.find_class("CAST_MEMBER");
        return members != nullptr && object.type().builds_on(*members);
    }

    static std::string statement(std::string text, const std::string& name,
                                 const std::vector<std::string>& settings) {
        constexpr std::size_t widest = 100;
        // Short settings go inside the brackets that make the object.
        if (text.ends_with("new!];") && text.size() + joined(settings, " ").size() < widest &&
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
            const bool breaks = text.size() - line_start + setting.size() >= widest && text != name;
            if (breaks) line_start = text.size();
            text += (breaks ? "\n    " : " ") + setting;
        }
        return text + ";\n";
    }

    Director& director_;
    const std::string& folder_;
    Speller speller_;
    std::map<std::uint64_t, Object*> found_;  ///< By serial.
    std::unordered_map<const Object*, ObjectRecord> records_;
    std::vector<Unfinished> unfinished_;
    std::unordered_set<const Object*> begun_;
    std::unordered_set<const Object*> made_;
    std::unordered_set<const Object*> finished_;  ///< With all their settings.

    std::string definitions_;
    std::string plain_variables_;
    std::string making_;
    std::string variables_;

    std::string bindings_;
    std::string last_words_;
};

}  // namespace

SavedScript save_objects(Director& director, const std::string& folder) {
    const Heap::Pause pause(director.heap);
    return Saver(director, folder).save();
}

}  // namespace oscar
