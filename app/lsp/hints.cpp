#include "app/lsp/hints.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "app/common/completion.hpp"
#include "app/lsp/positions.hpp"
#include "app/lsp/symbols.hpp"
#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/reflection/reference_manual.hpp"
#include "parser/lexical.hpp"

namespace oscar::app {

namespace {

/// The values of the protocol's CompletionItemKind.
enum class CompletionKind : std::uint8_t {
    method = 2,
    function = 3,
    variable = 6,
    type = 7,
    property = 10,
    value = 12,
    keyword = 14
};

std::string code_block(const std::string& text) {
    std::string fence = "```";
    while (text.find(fence) != std::string::npos) fence += '`';
    return fence + "text\n" + std::string(trimmed(text)) + "\n" + fence;
}

void describe_selector(Json& item, Director& director, const Class& type, const std::string& choice) {
    const bool has_sign = parser::word_length(choice) < choice.size();
    const Member* member = type.find(director.symbols.intern(choice.substr(0, parser::word_length(choice))));
    const MethodInfo* method =
        member != nullptr && has_sign ? member->method(suffix_of(choice.back())) : nullptr;
    if (method != nullptr) {
        item.update({{"kind", CompletionKind::method},
                     {"detail", method->parameters},
                     {"documentation", method->help}});
    } else if (member != nullptr && member->slot != nullptr) {
        item.update({{"kind", CompletionKind::property},
                     {"detail", member->slot->type},
                     {"documentation", member->slot->help}});
    }
    // Selectors that every object has are seldom wanted, so they sort last.
    if (director.find_class(Object::class_name)
            ->find(director.symbols.intern(choice.substr(0, parser::word_length(choice)))) != nullptr)
        item["sortText"] = "~" + choice;
}

void describe_name(Json& item, Director& director, const std::string& choice) {
    const Global& global = director.globals[choice.substr(0, parser::word_length(choice))];
    const auto* object = global.is_known() ? global.value().as<Object>() : nullptr;
    if (choice.ends_with('(') && global.function != nullptr) {
        item["kind"] = CompletionKind::function;
        if (const NativeFunction* native = global.function->native)
            item.update({{"detail", native->signature}, {"documentation", native->help}});
    } else if (const auto* type = dynamic_cast<const Class*>(object)) {
        item.update({{"kind", CompletionKind::type}, {"documentation", type->help}});
    } else if (global.is_known() && global.name == choice) {
        item.update(
            {{"kind", CompletionKind::variable}, {"detail", object != nullptr ? object->type().name() : ""}});
    } else if (parser::keywords.find(" " + choice + " ") != std::string_view::npos) {
        item["kind"] = CompletionKind::keyword;
    }
}

std::string help_on_name(Director& director, const std::string& word, bool is_called) {
    const Global& global = director.globals[word];
    if (const Block* function = is_called || !global.is_known() ? global.function : nullptr) {
        if (function->native != nullptr)
            return code_block(function->native->signature) + "\n\n" + function->native->help;
        std::string_view text = function->code->source->text;
        const auto line = static_cast<std::uint32_t>(text.rfind('\n', function->code->text.begin) + 1);
        text = text.substr(line, text.find_first_of("{\n", line) - line);
        return code_block(
            std::string(trimmed(text)) + "\n" +
            parser::comment_on(*function->code->source, {.span = {line, function->code->text.end}}));
    }
    if (!global.is_known()) return "";
    const auto* object = global.value().as<Object>();
    if (const auto* type = dynamic_cast<const Class*>(object)) return code_block(help_for_class(*type));
    if (object != nullptr) return code_block(object->type().name() + " " + word + "\n" + object->type().help);
    return code_block(fmt::format("{} = {:.200}", word, describe(global.value())));
}

}  // namespace

bool is_in_comment_or_string(std::string_view text, std::size_t offset, bool counts_strings) {
    for (std::size_t at = 0; at < offset;) {
        const std::string_view rest = text.substr(at);
        const bool is_comment = parser::starts_comment(rest);
        const std::size_t length = is_comment ? std::min(rest.find('\n'), rest.size())
                                              : (is_blank(rest[0]) ? 1 : parser::first_token(rest).size());
        if (is_comment && offset <= at + length) return true;
        if (counts_strings && (rest[0] == '"' || rest[0] == '\'') && offset < at + length) return true;
        at += length;
    }
    return false;
}

Json completions_at(Director& director, const Source& source, std::uint32_t offset) {
    Json items = Json::array();
    if (is_in_comment_or_string(source.text, offset, false)) return items;
    const std::string_view before = std::string_view(source.text).substr(0, offset);
    const Completion completion =
        complete_statement(director, before, std::filesystem::path(source.name).parent_path());
    const Json range = range_of(source.text, {static_cast<std::uint32_t>(offset - completion.typed), offset});
    for (std::string choice : completion.choices) {
        Json item{{"kind", CompletionKind::value}};
        if (completion.receiver != nullptr) {
            describe_selector(item, director, *completion.receiver, choice);
        } else {
            describe_name(item, director, choice);
        }
        const std::string label =
            choice.ends_with('"') || choice.ends_with('(') ? choice.substr(0, choice.size() - 1) : choice;
        // Editors close a quote as soon as it is opened.
        if (choice.ends_with('"') && source.text[offset] == '"') choice.pop_back();
        item.update({{"label", label}, {"textEdit", {{"range", range}, {"newText", choice}}}});
        items.push_back(std::move(item));
    }
    return items;
}

std::string help_at(Director& director, const Source& source, std::uint32_t offset) {
    const std::string_view text = source.text;
    const Span span = word_at(text, offset);
    if (span.begin == span.end || is_in_comment_or_string(text, span.begin, true)) return "";
    const std::string word(text.substr(span.begin, span.end - span.begin));
    const Completion context = complete_statement(director, text.substr(0, span.end));
    const Class* receiver = context.receiver;
    if (receiver == nullptr && context.is_local) return code_block(word + ", a local variable");
    if (receiver == nullptr) return help_on_name(director, word, text.substr(span.end).starts_with('('));
    if (receiver->find(director.symbols.intern(word)) == nullptr) return "";
    try {
        return code_block(receiver->name() + "\n" + help_for_class(*receiver, word));
    } catch (const Error&) {
        const SlotInfo* aliased = receiver->find(director.symbols.intern(word))->slot;
        return aliased != nullptr && aliased->is_listed
                   ? code_block(receiver->name() + "\n" + help_for_class(*receiver, aliased->name))
                   : "";
    }
}

}  // namespace oscar::app
