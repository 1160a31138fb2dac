#include "director/check/script_checker.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/check/script_index.hpp"
#include "director/compiler.hpp"
#include "director/references.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {
namespace {

using Nodes = std::span<const parser::Node>;
using enum parser::Syntax;

/// The scope of the code being checked.
struct Context {
    std::shared_ptr<const Source> source;
    StaticType self;
    std::size_t first_local = 0;  ///< Earlier locals are hidden from an action string or an included file.
    bool is_top_level = true;
    bool is_in_try = false;
};

class ScriptChecker {
public:
    explicit ScriptChecker(Director& director) : director_(director), script_index_(director) {}

    CheckResults read(const std::shared_ptr<const Source>& script, const Error* failure) {
        stopped_early_ = failure != nullptr && failure->kind == Error::Kind::not_run;
        // The first pass learns the names, and the second what is done through those that are made late.
        for (const bool last_pass : {false, false, true}) {
            is_reporting_ = last_pass;
            files_read_.clear();
            if (last_pass && failure != nullptr && !stopped_early_) add(*failure);
            read_source(script, {}, true);
        }
        return std::move(results_);
    }

private:
    SourceSpan span_of(const parser::Node& node) const { return {context_.source, node.span}; }

    void add(Error error) {
        for (Error& other : std::exchange(error.others, {})) add(std::move(other));
        if (!reported_.insert(error.location.label()).second) return;
        const auto names_it = [&](const std::string& word) { return error.missing_path.ends_with(word); };
        if (error.kind == Error::Kind::missing_file && stopped_early_) {
            results_.warnings.push_back(std::move(error).hint("a program may make it; a check runs none"));
        } else if (error.kind == Error::Kind::missing_file &&
                   std::any_of(external_file_names_.begin(), external_file_names_.end(), names_it)) {
            results_.warnings.push_back(
                std::move(error).hint("a `!` or `>` directive may make it; a check runs neither"));
        } else {
            results_.errors.push_back(std::move(error));
        }
    }

    /// `find` may give or throw an error. Only the last pass calls it, since wording errors is slow.
    void report(const parser::Node& where, const auto& find) {
        constexpr std::size_t max_errors = 50;
        if (!is_reporting_ || context_.is_in_try || results_.errors.size() >= max_errors) return;
        std::optional<Error> error;
        try {
            error = find();
        } catch (const Error& thrown) {
            error = thrown;
        }
        if (!error) return;
        error->locate_if_unknown(span_of(where).locate());
        if (error->kind != Error::Kind::unknown_name || !script_index_.has_computed_names)
            return add(std::move(*error));
        if (reported_.insert(error->location.label()).second)
            results_.warnings.push_back(
                std::move(*error).hint("the script computes names, and this may be one of them"));
    }

    void read_source(const std::shared_ptr<const Source>& source, const StaticType& self, bool is_top_level) {
        const Context outer =
            std::exchange(context_, {source, self, locals_.size(), is_top_level, context_.is_in_try});
        try {
            const parser::Node script = parser::parse_script(source);
            report(script, [&] {
                compile_script(director_, source);
                return std::optional<Error>();
            });
            for (const parser::Node& child : script.children) statement(child);
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted) throw;
            report({}, [&] { return error; });
        }
        locals_.resize(context_.first_local);
        context_ = outer;
    }

    /// `names` are its parameters, or the variable of a loop or a `catch`.
    void read_body(Nodes names, const parser::Node& code, const StaticType& self) {
        const Context outer = context_;
        const std::size_t outer_locals = locals_.size();
        context_.self = self;
        context_.is_top_level = false;
        for (const parser::Node& parameter : names) locals_.emplace_back(parameter.text, StaticType());
        if (code.kind != body) expression(code);
        for (const parser::Node& child : code.kind == body ? Nodes(code.children) : Nodes()) statement(child);
        locals_.resize(outer_locals);
        context_ = outer;
    }

    void statement(const parser::Node& node) {
        check_interrupt();
        switch (node.kind) {
            case let: return define(node);
            case body: return read_body({}, node, context_.self);
            case for_loop: expression(node[1]); return read_body({&node[0], 1}, node[2], context_.self);
            case function:
                script_index_.note_function(node[0].text, node[1].children.size());
                return read_body(node[1].children, node[2], context_.self);
            case try_statement: {
                const bool was_in_try = std::exchange(context_.is_in_try, true);
                statement(node[0]);
                context_.is_in_try = was_in_try;
                return read_body({&node[1], 1}, node[2], context_.self);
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
                for (const parser::Node& child : node.children) statement(child);
                return;
            default: expression(node);
        }
    }

    void define(const parser::Node& node) {
        const std::string& variable = node[0].text;
        // A block can call itself by the variable's name.
        if (node[1].kind == block && !context_.is_top_level) locals_.emplace_back(variable, StaticType());
        const StaticType value = expression(node[1]);
        if (context_.is_top_level && node[1].kind == text) texts_[variable] = text_source(node[1]);
        if (context_.is_top_level) return script_index_.note_global(variable, value);
        locals_.emplace_back(variable, script_index_.is_assigned(variable) ? StaticType() : value);
    }

    void read_class(const parser::Node& node) {
        expression(node[1]);
        script_index_.note_global(node[0].text, {});
        const StaticType type = script_index_.global(node[0].text);
        const StaticType self{.type = type.is_class ? type.type : nullptr, .may_be_subclass = true};
        for (const parser::Node& part : Nodes(node.children).subspan(2)) {
            if (part.kind != init) script_index_.note_member(part[0].text + part.text, false);
            if (part.kind != slot) {
                read_body(part.kind == method ? Nodes(part[1].children) : Nodes(), part.children.back(),
                          self);
                continue;
            }
            if (part[0].text == "delegate") script_index_.note_delegation(self);
            argument(self, {director_.symbols.intern(part[0].text), Suffix::set}, part, part[1]);
        }
    }

    void read_directive(const parser::Node& node) {
        const std::string& line = node[0].text;
        if (node.text == "!" || node.text[0] == '>') {
            std::string spaced = line;
            std::replace_if(
                spaced.begin(), spaced.end(), [](char sign) { return std::strchr("<>=;\"'", sign); }, ' ');
            for (const std::string_view word : split_words(spaced)) {
                const std::string file = std::filesystem::path(word).filename();
                if (file.find('.', 1) != std::string::npos) external_file_names_.insert(file);
            }
        }
        if (node.text != "<") return;
        const std::string name(parser::file_in_directive(line));
        try {
            const auto included = parser::load_included(name.empty() ? "" : span_of(node).resolve(name),
                                                        span_of(node), director_.check_include);
            if (files_read_.insert(included->name).second) read_source(included, {}, true);
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted) throw;
            script_index_.has_computed_names = true;  // whatever it would have made
            report(node, [&] { return error; });
        }
    }

    const StaticType* local(const std::string& variable) const {
        for (std::size_t i = locals_.size(); i > context_.first_local; --i) {
            if (locals_[i - 1].first == variable) return &locals_[i - 1].second;
        }
        return nullptr;
    }

    StaticType expression(const parser::Node& node) {
        switch (node.kind) {
            case name:
                if (node.text == "self" || node.text == "super") return context_.self;
                if (const StaticType* variable = local(node.text)) return *variable;
                if (!script_index_.has_global(node.text))
                    report(node, [&] { return script_index_.unknown_name(node.text); });
                return script_index_.global(node.text);
            case group: return expression(node[0]);
            case block: read_body(node[0].children, node[1], {}); return {};
            case member: {
                const StaticType owner = expression(node[0]);
                report(node[1], [&] {
                    return script_index_.check_message(owner, {director_.symbols.intern(node[1].text)});
                });
                return {};
            }
            case send:
                if (node[0].kind == name && node[1][0].children.empty() && node[1].text == "=")
                    script_index_.note_assignment(node[0].text);
                if (node[0].kind == member && node[0][1].text == "delegate")
                    script_index_.note_delegation({});
                if (node[0].kind == member && node[0][1].text == "file") {
                    expression(node[0][0]);
                    return StaticType();
                }
                return cascade(expression(node[0]), Nodes(node.children).subspan(1), node[0].kind == name);
            case call:
                if (node[0].kind != name) expression(node[0]);
                if (node[0].kind == name && local(node[0].text) == nullptr)
                    report(node[0],
                           [&] { return script_index_.check_call(node[0].text, node.children.size() - 1); });
                for (const parser::Node& given : Nodes(node.children).subspan(1)) expression(given);
                return {};
            default:
                for (const parser::Node& child : node.children) expression(child);
                return {};
        }
    }

    StaticType made_by(const StaticType& model, const std::string& global_name) {
        StaticType made{.type = model.type, .may_be_subclass = model.may_be_subclass, .name = global_name};
        if (!global_name.empty()) script_index_.note_global(global_name, made);
        return made;
    }

    StaticType cascade(StaticType receiver, Nodes messages, bool may_be_variable = false) {
        StaticType result;
        for (const parser::Node& node : messages) {
            std::vector<std::string> path;
            for (const parser::Node& part : node[0].children) {
                if (part.kind == subscript) expression(part);
                path.push_back(part.kind == subscript ? "[0]" : part.text);
            }
            const Message selector =
                Message::from_path(director_.symbols, joined(path, "."), suffix_of(node.text[0]));
            const bool may_assign =
                may_be_variable && &node == messages.data() && path.empty() && receiver.name.empty();
            if (!may_assign) report(node, [&] { return script_index_.check_message(receiver, selector); });
            for (std::size_t i = 0; i < selector.rest.size(); ++i) {
                if (selector.rest[i] == symbol::element) continue;
                const Suffix suffix = i + 1 == selector.rest.size() ? selector.suffix : Suffix::query;
                report(node, [&] { return script_index_.check_message({}, {selector.rest[i], suffix}); });
            }
            if (parser::makes_object(node)) {
                const bool is_spelled = node.text == ":" && (node[1].kind == name || node[1].kind == text);
                if (node.text == ":" && !is_spelled) {
                    expression(node[1]);
                    script_index_.has_computed_names = true;
                }
                receiver = made_by(receiver, is_spelled ? node[1].text : "");
            } else if (node.children.size() > 1) {
                argument(receiver, selector, node, node[1]);
            }
            const Member* member = receiver.type != nullptr ? receiver.type->find(selector) : nullptr;
            const bool is_plain_setter = changes_slot(selector.suffix) && path.size() == 1 &&
                                         member != nullptr && member->slot != nullptr;
            result = parser::makes_object(node) || is_plain_setter ? receiver : StaticType();
        }
        return result;
    }

    /// The slot that a setter writes. With `may_guess`, a slot of that name in any class will do.
    const SlotInfo* slot_for(const StaticType& receiver, const Message& selector, bool may_guess) const {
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

    void argument(const StaticType& receiver, const Message& selector, const parser::Node& message,
                  const parser::Node& value) {
        const std::string word = director_.symbols.name(selector.name) + sign_of(selector.suffix);
        const SlotInfo* slot = slot_for(receiver, selector, false);
        const SlotInfo* likely = slot_for(receiver, selector, true);
        const StaticType action_self =
            slot != nullptr || selector.suffix == Suffix::argument ? receiver : StaticType();
        // A script's own slot or method of that name may want anything.
        const bool is_unknown = receiver.type == nullptr || receiver.type->definition;
        if (script_index_.is_own_method(word) ||
            (slot == nullptr && is_unknown && script_index_.is_script_defined(selector))) {
            return void(expression(value));
        }
        if (word == "understands:" && value.kind == text) script_index_.note_member(value.text, true);
        if (word == "delegate=") script_index_.note_delegation(receiver);
        if ((word == "unbind:" || word == "why:") && value.kind != text) return;
        if (word == "parse:" || word == "evaluate:") script_index_.has_computed_names |= value.kind != text;
        if (word == "parse:" && value.kind == text) return read_source(text_source(value), {}, true);
        if (word == "method:" && value.kind == list && value.children.size() == 2) {
            if (value[0].kind == text) script_index_.note_member(value[0].text, true);
            expression(value[0]);
            return action(value[1], action_self, false);
        }
        if (likely != nullptr && likely->type == Convert<Action>::type())
            return action(value, runs_for_an_owner(receiver) ? StaticType() : action_self, slot != nullptr);
        if (likely != nullptr && likely->type.starts_with(Convert<FileName>::type()))
            return file(message, value,
                        slot != nullptr && !likely->type.starts_with(Convert<FutureFileName>::type()));

        // In the blocks of these, `self` is some other object.
        if (word == "on_enter:" || word == "on_leave:" || runs_for_an_owner(receiver)) {
            const ScopedValue unknown(context_.self, StaticType());
            return void(expression(value));
        }

        const Member* member = receiver.type != nullptr ? receiver.type->find(selector) : nullptr;
        const MethodInfo* method = member != nullptr ? member->method(selector.suffix) : nullptr;
        if (method != nullptr && method->parameters.ends_with("action)") && value.kind == list &&
            !value.children.empty()) {
            for (const parser::Node& before : Nodes(value.children).first(value.children.size() - 1))
                expression(before);
            return action(value.children.back(), action_self, true);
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

    bool runs_for_an_owner(const StaticType& receiver) const {
        return receiver.type != nullptr && (receiver.type->derives_from(*director_.find_class("STATE")) ||
                                            receiver.type->derives_from(*director_.find_class("CONSTRAINT")));
    }

    std::shared_ptr<const Source> text_source(const parser::Node& string) const {
        return std::make_shared<Source>(Source{"<action>", string.text, span_of(string)});
    }

    /// A string is checked if it is certainly an action, and otherwise only scanned for the names it defines.
    void action(const parser::Node& node, const StaticType& self, bool is_sure) {
        if (node.kind == block) return read_body(node[0].children, node[1], self);
        const bool names_text = node.kind == name && local(node.text) == nullptr &&
                                !script_index_.is_assigned(node.text) && texts_.contains(node.text);
        if (node.kind == text || names_text) {
            const bool was_in_try =
                std::exchange(context_.is_in_try, context_.is_in_try || (!is_sure && self.type != nullptr));
            read_source(names_text ? std::exchange(texts_[node.text], empty_) : text_source(node), self,
                        false);
            context_.is_in_try = was_in_try;
        } else if (node.kind == list || node.kind == group) {
            for (const parser::Node& item : node.children) action(item, self, is_sure);
        } else {
            expression(node);
        }
    }

    void file(const parser::Node& message, const parser::Node& value, bool is_sure) {
        if (value.kind == list) {
            for (const parser::Node& item : value.children) file(item, item, is_sure);
            return;
        }
        const parser::Node* root = &value;
        while (root->kind == member) root = &(*root)[0];
        const bool is_bare_word = root->kind == name && root->text != "self" &&
                                  local(root->text) == nullptr && !script_index_.has_global(root->text);
        if (!is_bare_word) expression(value);
        if (!is_sure || (!is_bare_word && value.kind != text)) return;
        report(message, [&] {
            const std::string written = is_bare_word ? span_of(value).spelling() : value.text;
            const std::string path = span_of(value).resolve(written);
            // Whether a stream or a series is there shows when the script is run.
            std::error_code unknown;
            if (written != "-" && written.find('*') == std::string::npos &&
                !std::filesystem::is_other(path, unknown))
                File::open(path);
            return std::optional<Error>();
        });
    }

    /// The value of numbers, text and lists of them that are written out.
    std::optional<Value> literal(const parser::Node& node) const {
        if (node.kind == number) return parse_number(node.text).value_or(0);
        if (node.kind == text) return director_.heap.text(node.text);
        if (node.kind == constant) return node.text == "nil" ? Value() : Value::boolean(node.text == "true");
        if (node.kind == unary && node.text == "-" && node[0].kind == number)
            return -parse_number(node[0].text).value_or(0);
        if (node.kind != list) return std::nullopt;
        std::vector<Value> items;
        for (const parser::Node& child : node.children) {
            const std::optional<Value> item = literal(child);
            if (!item) return std::nullopt;
            items.push_back(*item);
        }
        return director_.heap.list(std::move(items));
    }

    Director& director_;
    ScriptIndex script_index_;
    Context context_;
    std::vector<std::pair<std::string, StaticType>> locals_;
    /// Top-level variables that hold text. One is read as an action once in a pass, since it may name itself.
    std::map<std::string, std::shared_ptr<const Source>> texts_;
    const std::shared_ptr<const Source> empty_ = std::make_shared<Source>();
    std::set<std::string> files_read_;
    std::set<std::string>
        external_file_names_;  ///< What looks like a file's name in a command or a redirection.
    bool is_reporting_ = false;
    bool stopped_early_ = false;      ///< The trial run reached a pipe or an external program.
    std::set<std::string> reported_;  ///< The locations already reported.
    CheckResults results_;
};

}  // namespace

CheckResults check_statically(Director& director, const std::shared_ptr<const Source>& script,
                              const Error* failure) {
    return ScriptChecker(director).read(script, failure);
}

}  // namespace oscar::inline director
