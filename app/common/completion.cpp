#include "app/common/completion.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "classes/common/conversions.hpp"
#include "classes/materials/material.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/references.hpp"
#include "parser/lexical.hpp"
#include "stage/color/color_tables.hpp"

namespace oscar::app {
namespace {

bool is_keyword(std::string_view word) {
    return parser::keywords.find(" " + std::string(word) + " ") != std::string_view::npos;
}

/// The scanner's state inside one pair of brackets, or at the top level.
struct BracketLevel {
    bool takes_messages = true;  ///< False inside round brackets.
    bool has_receiver = false;
    bool wants_value = true;
    const Class* type = nullptr;  ///< The class of the receiver.
    bool is_class = false;
    bool is_making = false;  ///< After `name :=`.
    std::string_view last_word;
    std::string_view last_selector;
    std::vector<std::string_view> path;  ///< The `a.b.` just typed.
    const Class* self_type = nullptr;    ///< The class of `self`.
    bool ends_with_body = false;
    bool has_message = false;
    bool is_between_bars = false;
    std::string_view first_word;
    std::vector<std::string_view> variables;   ///< Declared by `let` at this level so far.
    std::vector<std::string_view> parameters;  ///< In scope until the statement ends.

    BracketLevel next_statement() const { return {.self_type = self_type, .variables = variables}; }
};

class Completer {
public:
    Completer(Director& director, std::string folder) : director_(director), folder_(std::move(folder)) {}

    Completion complete(std::string_view text) {
        std::string_view previous;
        for (std::size_t at = parser::gap_length(text); at < text.size();
             at += parser::gap_length(text.substr(at))) {
            const std::string_view rest = text.substr(at);
            const std::string_view token = parser::first_token(rest);
            const bool is_string = token[0] == '"' || token[0] == '\'';
            if (!level().has_receiver && levels_.size() == 1 && (token == "<" || token == ">") &&
                rest.find('\n') == std::string_view::npos)
                return complete_file(rest.substr(std::min(rest.find_first_not_of("<> \"'"), rest.size())));
            if (!level().has_receiver && level().takes_messages &&
                std::string_view("<>!:").find(token) != std::string_view::npos) {
                at += std::min(rest.find('\n'), rest.size());  // a directive
                if (at == text.size()) return {};
                continue;
            }
            if (level().wants_value && has_type(Convert<FileName>::type()) && !is_string &&
                rest.find_first_of(" ;\n") == std::string_view::npos) {
                return complete_file(rest);
            }
            if (token.size() == rest.size()) {
                if (is_string && (token.size() == 1 || token.back() != token[0]))
                    return in_string(token.substr(1));
                if (parser::word_length(token) > 0) return complete_word(token, previous);
            }
            consume_token(token, previous);
            previous = token;
            at += token.size();
        }
        if (level().wants_value && has_type(Convert<FileName>::type())) return complete_file("");
        return complete_word("", previous);
    }

private:
    Completion complete_file(std::string_view typed) const {
        return oscar::app::complete_file(typed, folder_);
    }

    Completion complete_word(std::string_view typed, std::string_view previous) {
        Completion found = complete_among(typed, choices(previous));
        found.receiver = receiver_;
        for (const BracketLevel& one : levels_)
            found.is_local = found.is_local || std::ranges::count(one.parameters, typed) > 0 ||
                             (&one != levels_.data() && std::ranges::count(one.variables, typed) > 0);
        return found;
    }
    BracketLevel& level() { return levels_.back(); }

    Object* object_named(std::string_view name) {
        const Global& global = director_.globals[std::string(name)];
        return global.is_known() ? global.value().as<Object>() : nullptr;
    }

    void consume_token(std::string_view token, std::string_view previous) {
        BracketLevel& here = level();
        if (token == ";") {
            here = here.next_statement();
        } else if (token == "{" && here.is_making) {
            const auto* type = dynamic_cast<const Class*>(object_named(previous));
            levels_.push_back({.has_receiver = true, .wants_value = false, .type = type});
        } else if (token == "(" || token == "[" || token == "{") {
            here.has_receiver = true;
            const Class* own = token == "{" && here.type != nullptr ? here.type : here.self_type;
            levels_.push_back(
                {.takes_messages = token != "(" && (token == "{" || here.wants_value), .self_type = own});
        } else if (token == ")" || token == "]" || token == "}") {
            if (levels_.size() > 1) levels_.pop_back();
            level().wants_value = false;
            level().path.clear();
            if (token == "}" && level().ends_with_body) level() = level().next_statement();
        } else if (parser::word_length(token) > 0) {
            consume_word(token, previous);
        } else if (token != ".") {
            here.is_making = token == "=" && previous == ":";
            here.is_between_bars = token == "|" ? !here.is_between_bars : here.is_between_bars;
            here.has_message = true;
            if (token == "=" || token == ":") here.last_selector = here.last_word;
            if (here.last_word == "new" && (token == ":" || token == "!")) here.is_class = false;
            here.wants_value = token != "?" && token != "!" && token[0] != '"' && token[0] != '\'';
            here.path.clear();
        }
    }

    void consume_word(std::string_view word, std::string_view previous) {
        BracketLevel& here = level();
        if (previous != ".")
            here.path = here.wants_value ? std::vector<std::string_view>() : std::vector{std::string_view()};
        here.path.push_back(word);
        here.last_word = word;
        here.wants_value = is_keyword(word) && word != "true" && word != "false" && word != "nil";
        BracketLevel& outer = levels_[std::max<std::size_t>(levels_.size(), 2) - 2];
        if (previous == "let") here.variables.push_back(word);
        if (previous == "for" || previous == "catch" || here.is_between_bars ||
            (here.first_word == "method" && here.has_message))
            here.parameters.push_back(word);
        if (outer.first_word == "function" && !here.takes_messages && here.first_word != "let" &&
            (previous == "(" || previous == ",") && &outer != &here)
            outer.parameters.push_back(word);
        if (previous == "." && !here.has_message && here.path.size() > 1 && !here.path[0].empty())
            here.type = class_at_path();
        if (!here.has_receiver) here.first_word = word;
        if (previous == "class" && here.ends_with_body)
            here.type = dynamic_cast<const Class*>(object_named(word));
        if (std::exchange(here.has_receiver, true)) return;
        here.ends_with_body =
            std::string_view(" catch class else for function if init method parts try while ")
                .find(" " + std::string(word) + " ") != std::string_view::npos;
        here.takes_messages = here.takes_messages && !is_keyword(word);
        const Object* object = object_named(word);
        const auto* type = dynamic_cast<const Class*>(object);
        here.is_class = type != nullptr;
        here.type = type != nullptr || object == nullptr ? type : &object->type();
        if (word == "self") here.type = here.self_type;
    }

    const SlotInfo* slot_being_set() {
        const Member* member =
            level().type != nullptr && !level().last_selector.empty()
                ? level().type->find(director_.symbols.intern(std::string(level().last_selector)))
                : nullptr;
        return member != nullptr ? member->slot : nullptr;
    }

    bool has_type(const std::string& type) {
        const SlotInfo* slot = slot_being_set();
        return slot != nullptr && slot->type.starts_with(type);
    }

    Completion in_string(std::string_view typed) {
        std::vector<std::string> words;
        if (has_type(Convert<Action>::type())) return Completer(director_, folder_).complete(typed);
        if (level().last_selector == "slot") {
            for (const std::string& selector : selectors_of(nullptr)) {
                if (selector.ends_with('=')) words.push_back(selector.substr(0, selector.size() - 1));
            }
        } else if (has_type(Convert<classes::Palette>::type())) {
            words = color_map_names();
        } else if (has_type(Convert<Color>::type())) {
            for (const auto& [name, code] : css_colors()) words.push_back(name);
        } else if (has_type("one of") || has_type(Convert<classes::MaterialChoice>::type())) {
            words = words_for(*slot_being_set());
        } else {
            return complete_file(typed);
        }
        for (std::string& word : words) word += '"';
        return complete_among(typed, std::move(words));
    }

    /// The selectors of `type`, or of every class if it is unknown or forwards messages.
    std::vector<std::string> selectors_of(const Class* type) const {
        if (type != nullptr && !type->traits.forwards_messages) return type->selectors();
        std::vector<std::string> all;
        for (const Class* any : director_.classes()) {
            for (std::string& selector : any->selectors()) all.push_back(std::move(selector));
        }
        return all;
    }

    /// The class of the object at the dotted path, or null if unknown. Reads slots, and calls no methods.
    const Class* class_at_path(bool* is_vector = nullptr) {
        const std::vector<std::string_view>& path = level().path;
        Value value = path.empty() ? nullptr : object_named(path[0]);
        const bool is_own = !path.empty() && path[0] == "self";
        const Class* type = value.is(Type::object) ? &value.as<Object>()->type()
                                                   : (is_own ? level().self_type : level().type);
        for (std::size_t i = 1; i < path.size() && type != nullptr; ++i) {
            const Member* member = type->find(director_.symbols.intern(std::string(path[i])));
            if (member == nullptr || member->slot == nullptr) return nullptr;
            const std::string& takes = member->slot->type;
            if (is_vector != nullptr) *is_vector = takes == Convert<Vec3>::type();
            value = value.is(Type::object) ? member->slot->read(*value.as<Object>()) : Value();
            type = value.is(Type::object) ? &value.as<Object>()->type()
                                          : director_.find_class(takes.substr(takes.find(' ') + 1));
        }
        return type;
    }

    /// After a dot: what can be read of the value that the path leads to.
    std::vector<std::string> members() {
        bool is_vector = false;
        const Class* type = receiver_ = class_at_path(&is_vector);
        if (is_vector) return {"x", "y", "z"};
        std::vector<std::string> names;
        for (const std::string& selector : selectors_of(type)) {
            if (selector.ends_with('?')) names.push_back(selector.substr(0, selector.size() - 1));
        }
        return names;
    }

    std::vector<std::string> choices(std::string_view previous) {
        const BracketLevel& here = level();
        if (previous == ".") return members();
        if (!here.wants_value && here.takes_messages) {
            receiver_ = here.type;
            if (here.is_class) return {"new:", "new!", "describe!"};
            std::vector<std::string> selectors = selectors_of(here.type);
            // A slot is one choice, so that it can be completed whole; its sign is for the user.
            for (std::string& selector : selectors) {
                const Member* member =
                    here.type != nullptr
                        ? here.type->find(director_.symbols.intern(selector.substr(0, selector.size() - 1)))
                        : nullptr;
                if (member != nullptr && member->slot != nullptr) selector.pop_back();
            }
            return selectors;
        }
        if (previous == ":" && here.last_word == "new") return {};
        std::vector<std::string> names;
        for (const std::string_view word : split_words(parser::keywords)) names.emplace_back(word);
        for (const BracketLevel& one : levels_) {
            names.insert(names.end(), one.variables.begin(), one.variables.end());
            names.insert(names.end(), one.parameters.begin(), one.parameters.end());
        }
        for (const auto& global : director_.globals.all()) {
            if (global->is_known()) names.push_back(global->name);
            if (global->function != nullptr) names.push_back(global->name + "(");
        }
        return names;
    }

    Director& director_;
    std::string folder_;
    std::vector<BracketLevel> levels_{BracketLevel()};
    const Class* receiver_ = nullptr;
};

}  // namespace

std::vector<std::string> words_for(const SlotInfo& slot) {
    const std::string type =
        slot.type == Convert<classes::MaterialChoice>::type() ? Convert<classes::Preset>::type() : slot.type;
    std::vector<std::string> words;
    for (std::string_view rest = type;
         type.starts_with("one of") && rest.find('"') != std::string_view::npos;) {
        rest.remove_prefix(rest.find('"'));
        const std::string_view word = parser::first_token(rest);
        words.emplace_back(word.substr(1, word.size() - 2));
        rest.remove_prefix(word.size());
    }
    return words;
}

Completion complete_among(std::string_view typed, std::vector<std::string> choices) {
    std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(typed); });
    std::sort(choices.begin(), choices.end());
    choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
    return {typed.size(), std::move(choices)};
}

Completion complete_file(std::string_view typed, const std::string& folder) {
    const std::size_t name = typed.rfind('/') + 1;  // npos + 1 is 0
    std::vector<std::string> names;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(
             std::filesystem::path(folder) / (name > 0 ? typed.substr(0, name) : "."), unreadable)) {
        const std::string file = entry.path().filename();
        if (file[0] != '.' || typed.substr(name).starts_with('.'))
            names.push_back(file + (entry.is_directory(unreadable) ? "/" : ""));
    }
    return complete_among(typed.substr(name), std::move(names));
}

Completion complete_statement(Director& director, std::string_view text, const std::string& folder) {
    try {
        return Completer(director, folder).complete(text);
    } catch (const Error&) {
        return {};  // a slot on the way could not be read
    }
}

}  // namespace oscar::app
