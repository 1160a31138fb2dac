#include "director/check/proofreader.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/check/survey.hpp"
#include "director/compiler.hpp"
#include "director/references.hpp"
#include "parser/parser.hpp"
#include "parser/spelling.hpp"

namespace oscar {
namespace {

using Nodes = std::span<const Node>;
using enum Syntax;

/// The scope of the code being checked.
struct Context {
    std::shared_ptr<const Source> source;
    Known self;
    std::size_t first_local = 0;  ///< Earlier locals are hidden from an action string or an included file.
    bool is_top_level = true;
    bool is_in_try = false;
};

class Proofreader {
public:
    explicit Proofreader(Director& director) : director_(director), survey_(director) {}

    Findings read(const std::shared_ptr<const Source>& script, const Error* failure) {
        stopped_short_ = failure != nullptr && failure->kind == Error::Kind::not_run;
        // The first pass learns the names, and the second what is done through those that are made late.
        for (const bool last_pass : {false, false, true}) {
            is_reporting_ = last_pass;
            files_read_.clear();
            if (last_pass && failure != nullptr && !stopped_short_) add(*failure);
            read_source(script, {}, true);
        }
        return std::move(findings_);
    }

private:
    Place place_of(const Node& node) const { return {here_.source, node.span}; }

    void add(Error error) {
        for (Error& other : std::exchange(error.others, {})) add(std::move(other));
        if (!told_.insert(error.location.label()).second) return;
        const auto names_it = [&](const std::string& word) { return error.missing_path.ends_with(word); };
        if (error.kind == Error::Kind::missing_file && stopped_short_) {
            findings_.doubts.push_back(std::move(error).hint("a program may make it; a check runs none"));
        } else if (error.kind == Error::Kind::missing_file &&
                   std::any_of(outside_words_.begin(), outside_words_.end(), names_it)) {
            findings_.doubts.push_back(
                std::move(error).hint("a `!` or `>` directive may make it; a check runs neither"));
        } else {
            findings_.errors.push_back(std::move(error));
        }
    }

    /// `find` may give or throw an error. Only the last pass calls it, since wording errors is slow.
    void report(const Node& where, const auto& find) {
        constexpr std::size_t most_errors = 50;
        if (!is_reporting_ || here_.is_in_try || findings_.errors.size() >= most_errors) return;
        std::optional<Error> error;
        try {
            error = find();
        } catch (const Error& thrown) {
            error = thrown;
        }
        if (!error) return;
        if (!error->location.known()) error->location = place_of(where).locate();
        if (error->kind != Error::Kind::unknown_name || !survey_.has_computed_names)
            return add(std::move(*error));
        if (told_.insert(error->location.label()).second)
            findings_.doubts.push_back(
                std::move(*error).hint("the script computes names, and this may be one of them"));
    }

    void read_source(const std::shared_ptr<const Source>& source, const Known& self, bool is_top_level) {
        const Context outer =
            std::exchange(here_, {source, self, locals_.size(), is_top_level, here_.is_in_try});
        try {
            const Node script = parse_script(source);
            report(script, [&] {
                compile_script(director_, source);
                return std::optional<Error>();
            });
            for (const Node& child : script.children) statement(child);
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted) throw;
            report({}, [&] { return error; });
        }
        locals_.resize(here_.first_local);
        here_ = outer;
    }

    /// `names` are its parameters, or the variable of a loop or a `catch`.
    void read_body(Nodes names, const Node& code, const Known& self) {
        const Context outer = here_;
        const std::size_t outer_locals = locals_.size();
        here_.self = self;
        here_.is_top_level = false;
        for (const Node& parameter : names) locals_.emplace_back(parameter.text, Known());
        if (code.kind != body) expression(code);
        for (const Node& child : code.kind == body ? Nodes(code.children) : Nodes()) statement(child);
        locals_.resize(outer_locals);
        here_ = outer;
    }

    void statement(const Node& node) {
        check_interrupt();
        switch (node.kind) {
            case let: return define(node);
            case body: return read_body({}, node, here_.self);
            case for_loop: expression(node[1]); return read_body({&node[0], 1}, node[2], here_.self);
            case function:
                survey_.note_function(node[0].text, node[1].children.size());
                return read_body(node[1].children, node[2], here_.self);
            case try_statement: {
                const bool was_in_try = std::exchange(here_.is_in_try, true);
                statement(node[0]);
                here_.is_in_try = was_in_try;
                return read_body({&node[1], 1}, node[2], here_.self);
            }
            case class_definition: return read_class(node);
            case directive: return read_directive(node);
            case make:
                cascade(made_by(expression(node[1]), node[0].text), Nodes(node.children).subspan(2));
                return;
            case if_statement:
            case while_loop:
            case return_statement:
            case throw_statement:
            case jump:
                for (const Node& child : node.children) statement(child);
                return;
            default: expression(node);
        }
    }

    void define(const Node& node) {
        const std::string& variable = node[0].text;
        // A block can call itself by the variable's name.
        if (node[1].kind == block && !here_.is_top_level) locals_.emplace_back(variable, Known());
        const Known value = expression(node[1]);
        if (here_.is_top_level && node[1].kind == text) texts_[variable] = text_source(node[1]);
        if (here_.is_top_level) return survey_.note_global(variable, value);
        locals_.emplace_back(variable, survey_.is_assigned(variable) ? Known() : value);
    }

    void read_class(const Node& node) {
        expression(node[1]);
        survey_.note_global(node[0].text, {});
        const Known type = survey_.global(node[0].text);
        const Known self{.type = type.is_class ? type.type : nullptr, .may_be_subclass = true};
        for (const Node& part : Nodes(node.children).subspan(2)) {
            if (part.kind != init) survey_.note_member(part[0].text + part.text, false);
            if (part.kind != slot) {
                read_body(part.kind == method ? Nodes(part[1].children) : Nodes(), part.children.back(),
                          self);
                continue;
            }
            if (part[0].text == "delegate") survey_.note_delegation(self);
            argument(self, {director_.symbols.intern(part[0].text), Suffix::set}, part, part[1]);
        }
    }

    void read_directive(const Node& node) {
        const std::string& line = node[0].text;
        if (node.text == "!" || node.text[0] == '>') {
            std::string spaced = line;
            std::replace_if(
                spaced.begin(), spaced.end(), [](char sign) { return std::strchr("<>=;\"'", sign); }, ' ');
            for (const std::string_view word : split_words(spaced)) {
                const std::string file = std::filesystem::path(word).filename();
                if (file.find('.', 1) != std::string::npos) outside_words_.insert(file);
            }
        }
        if (node.text != "<") return;
        const std::string name(file_in_directive(line));
        try {
            const auto included = load_included(name.empty() ? "" : place_of(node).resolve(name),
                                                place_of(node), director_.check_include);
            if (files_read_.insert(included->name).second) read_source(included, {}, true);
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted) throw;
            survey_.has_computed_names = true;  // whatever it would have made
            report(node, [&] { return error; });
        }
    }

    const Known* local(const std::string& variable) const {
        for (std::size_t i = locals_.size(); i > here_.first_local; --i) {
            if (locals_[i - 1].first == variable) return &locals_[i - 1].second;
        }
        return nullptr;
    }

    Known expression(const Node& node) {
        switch (node.kind) {
            case name:
                if (node.text == "self" || node.text == "super") return here_.self;
                if (const Known* variable = local(node.text)) return *variable;
                if (!survey_.has_global(node.text))
                    report(node, [&] { return survey_.unknown_name(node.text); });
                return survey_.global(node.text);
            case group: return expression(node[0]);
            case block: read_body(node[0].children, node[1], {}); return {};
            case member: {
                const Known owner = expression(node[0]);
                report(node[1], [&] {
                    return survey_.check_message(owner, {director_.symbols.intern(node[1].text)});
                });
                return {};
            }
            case send:
                if (node[0].kind == name && node[1][0].children.empty() && node[1].text == "=")
                    survey_.note_assignment(node[0].text);
                if (node[0].kind == member && node[0][1].text == "delegate") survey_.note_delegation({});
                if (node[0].kind == member && node[0][1].text == "file") {
                    expression(node[0][0]);
                    return Known();
                }
                return cascade(expression(node[0]), Nodes(node.children).subspan(1), node[0].kind == name);
            case call:
                if (node[0].kind != name) expression(node[0]);
                if (node[0].kind == name && local(node[0].text) == nullptr)
                    report(node[0],
                           [&] { return survey_.check_call(node[0].text, node.children.size() - 1); });
                for (const Node& given : Nodes(node.children).subspan(1)) expression(given);
                return {};
            default:
                for (const Node& child : node.children) expression(child);
                return {};
        }
    }

    Known made_by(const Known& model, const std::string& global_name) {
        Known made{.type = model.type, .may_be_subclass = model.may_be_subclass, .name = global_name};
        if (!global_name.empty()) survey_.note_global(global_name, made);
        return made;
    }

    Known cascade(Known receiver, Nodes messages, bool may_be_variable = false) {
        Known result;
        for (const Node& node : messages) {
            std::vector<std::string> path;
            for (const Node& part : node[0].children) path.push_back(part.text);
            const Message selector =
                Message::from_path(director_.symbols, joined(path, "."), suffix_of(node.text[0]));
            const bool may_assign =
                may_be_variable && &node == messages.data() && path.empty() && receiver.name.empty();
            if (!may_assign) report(node, [&] { return survey_.check_message(receiver, selector); });
            for (std::size_t i = 0; i < selector.rest.size(); ++i) {
                const Suffix suffix = i + 1 == selector.rest.size() ? selector.suffix : Suffix::query;
                report(node, [&] { return survey_.check_message({}, {selector.rest[i], suffix}); });
            }
            if (makes_object(node)) {
                const bool is_spelled = node.text == ":" && (node[1].kind == name || node[1].kind == text);
                if (node.text == ":" && !is_spelled) {
                    expression(node[1]);
                    survey_.has_computed_names = true;
                }
                receiver = made_by(receiver, is_spelled ? node[1].text : "");
            } else if (node.children.size() > 1) {
                argument(receiver, selector, node, node[1]);
            }
            const Member* member = receiver.type != nullptr ? receiver.type->find(selector) : nullptr;
            const bool is_plain_setter = changes_slot(selector.suffix) && path.size() == 1 &&
                                         member != nullptr && member->slot != nullptr;
            result = makes_object(node) || is_plain_setter ? receiver : Known();
        }
        return result;
    }

    /// The slot that a setter writes. With `may_guess`, a slot of that name in any class will do.
    const SlotInfo* slot_for(const Known& receiver, const Message& selector, bool may_guess) const {
        if (selector.suffix != Suffix::set) return nullptr;
        const Message last{selector.rest.empty() ? selector.name : selector.rest.back(), Suffix::set};
        const auto slot_of = [&](const Class& type) {
            const Member* member = type.find(last);
            return member != nullptr && member->method(Suffix::set) == nullptr ? member->slot : nullptr;
        };
        if (receiver.type != nullptr && selector.rest.empty() &&
            (!may_guess || receiver.type->understands(last)))
            return slot_of(*receiver.type);
        for (const Class* type :
             may_guess&& last.name != symbol::main_slot ? director_.classes() : std::vector<Class*>()) {
            if (const SlotInfo* slot = slot_of(*type)) return slot;
        }
        return nullptr;
    }

    void argument(const Known& receiver, const Message& selector, const Node& message, const Node& value) {
        const std::string word = director_.symbols.name(selector.name) + sign_of(selector.suffix);
        const SlotInfo* slot = slot_for(receiver, selector, false);
        const SlotInfo* likely = slot_for(receiver, selector, true);
        const Known runner = slot != nullptr || selector.suffix == Suffix::argument ? receiver : Known();
        // A script's own slot or method of that name may want anything.
        const bool is_unknown = receiver.type == nullptr || receiver.type->definition;
        if (survey_.is_own_method(word) ||
            (slot == nullptr && is_unknown && survey_.is_scripts_own(selector))) {
            return void(expression(value));
        }
        if (word == "understands:" && value.kind == text) survey_.note_member(value.text, true);
        if (word == "delegate=") survey_.note_delegation(receiver);
        if ((word == "unbind:" || word == "why:") && value.kind != text) return;
        if (word == "parse:" || word == "evaluate:") survey_.has_computed_names |= value.kind != text;
        if (word == "parse:" && value.kind == text) return read_source(text_source(value), {}, true);
        if (word == "method:" && value.kind == list && value.children.size() == 2) {
            if (value[0].kind == text) survey_.note_member(value[0].text, true);
            expression(value[0]);
            return action(value[1], runner, false);
        }
        if (likely != nullptr && likely->type == Convert<Action>::type())
            return action(value, runs_for_an_owner(receiver) ? Known() : runner, slot != nullptr);
        if (likely != nullptr && likely->type.starts_with(Convert<FileName>::type()))
            return file(message, value,
                        slot != nullptr && !likely->type.starts_with(Convert<ComingFile>::type()));

        // In the blocks of these, `self` is some other object.
        if (word == "on_enter:" || word == "on_leave:" || runs_for_an_owner(receiver)) {
            const Temporarily unknown(here_.self, Known());
            return void(expression(value));
        }

        const Member* member = receiver.type != nullptr ? receiver.type->find(selector) : nullptr;
        const MethodInfo* method = member != nullptr ? member->method(selector.suffix) : nullptr;
        if (method != nullptr && method->parameters.ends_with("action)") && value.kind == list &&
            !value.children.empty()) {
            for (const Node& before : Nodes(value.children).first(value.children.size() - 1))
                expression(before);
            return action(value.children.back(), runner, true);
        }
        expression(value);
        if (slot == nullptr) return;
        report(message, [&] {
            if (const std::optional<Value> given = literal(value)) {
                if (slot->limits) slot->limits->check(*given, "`" + slot->name + "=`");
                slot->normalise(director_.heap, *given);
            }
            return std::optional<Error>();
        });
    }

    bool runs_for_an_owner(const Known& receiver) const {
        return receiver.type != nullptr && (receiver.type->builds_on(*director_.find_class("STATE")) ||
                                            receiver.type->builds_on(*director_.find_class("CONSTRAINT")));
    }

    std::shared_ptr<const Source> text_source(const Node& string) const {
        return std::make_shared<Source>(Source{"<action>", string.text, place_of(string)});
    }

    /// A string is checked if it is certainly an action, and otherwise only scanned for the names it defines.
    void action(const Node& node, const Known& self, bool is_sure) {
        if (node.kind == block) return read_body(node[0].children, node[1], self);
        const bool names_text = node.kind == name && local(node.text) == nullptr &&
                                !survey_.is_assigned(node.text) && texts_.contains(node.text);
        if (node.kind == text || names_text) {
            const bool was_in_try =
                std::exchange(here_.is_in_try, here_.is_in_try || (!is_sure && self.type != nullptr));
            read_source(names_text ? std::exchange(texts_[node.text], empty_) : text_source(node), self,
                        false);
            here_.is_in_try = was_in_try;
        } else if (node.kind == list || node.kind == group) {
            for (const Node& item : node.children) action(item, self, is_sure);
        } else {
            expression(node);
        }
    }

    void file(const Node& message, const Node& value, bool is_sure) {
        if (value.kind == list) {
            for (const Node& item : value.children) file(item, item, is_sure);
            return;
        }
        const Node* root = &value;
        while (root->kind == member) root = &(*root)[0];
        const bool is_bare_word = root->kind == name && root->text != "self" &&
                                  local(root->text) == nullptr && !survey_.has_global(root->text);
        if (!is_bare_word) expression(value);
        if (!is_sure || (!is_bare_word && value.kind != text)) return;
        report(message, [&] {
            const std::string written = is_bare_word ? place_of(value).spelling() : value.text;
            const std::string path = place_of(value).resolve(written);
            // Whether a stream or a series is there shows when the script is run.
            std::error_code unknown;
            if (written != "-" && written.find('*') == std::string::npos &&
                !std::filesystem::is_other(path, unknown))
                File::open(path);
            return std::optional<Error>();
        });
    }

    /// The value of numbers, text and lists of them that are written out.
    std::optional<Value> literal(const Node& node) const {
        if (node.kind == number) return parse_number(node.text).value_or(0);
        if (node.kind == text) return director_.heap.text(node.text);
        if (node.kind == constant) return node.text == "nil" ? Value() : Value::boolean(node.text == "true");
        if (node.kind == unary && node.text == "-" && node[0].kind == number)
            return -parse_number(node[0].text).value_or(0);
        if (node.kind != list) return std::nullopt;
        std::vector<Value> items;
        for (const Node& child : node.children) {
            const std::optional<Value> item = literal(child);
            if (!item) return std::nullopt;
            items.push_back(*item);
        }
        return director_.heap.list(std::move(items));
    }

    Director& director_;
    Survey survey_;
    Context here_;
    std::vector<std::pair<std::string, Known>> locals_;
    /// Top-level variables that hold text. One is read as an action once in a pass, since it may name itself.
    std::map<std::string, std::shared_ptr<const Source>> texts_;
    const std::shared_ptr<const Source> empty_ = std::make_shared<Source>();
    std::set<std::string> files_read_;
    std::set<std::string> outside_words_;  ///< What looks like a file's name in a command or a redirection.
    bool is_reporting_ = false;
    bool stopped_short_ = false;  ///< The trial run reached a pipe or an external program.
    std::set<std::string> told_;  ///< The locations already reported.
    Findings findings_;
};

}  // namespace

Findings proofread(Director& director, const std::shared_ptr<const Source>& script, const Error* failure) {
    return Proofreader(director).read(script, failure);
}

}  // namespace oscar
