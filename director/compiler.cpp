#include "director/compiler.hpp"

#include "director/bytecode/code_generator.hpp"
#include "director/causes.hpp"
#include "director/director.hpp"
#include "director/intrinsics.hpp"
#include "director/values/budget.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {
namespace {

CompileTarget compile_target_of(Director& director) {
    return {director.heap,
            director.symbols,
            [&director](const std::string& name) { return director.globals.index_of(name); },
            [&director](SourceSpan span, Message message) {
                return director.causes().of_message(std::move(span), std::move(message));
            },
            class_definer,
            directive_runner};
}

Block* compile_body(Director& director, const std::shared_ptr<const Source>& source, std::string name,
                    const parser::Node& body, bool as_globals) {
    director.causes().idle_watch.name_usage.read(source, body);
    const CompileTarget target = compile_target_of(director);
    return director.heap.make<Block>(
        CodeGenerator(target, source, std::move(name), body).script(body, as_globals));
}

}  // namespace

Block* compile_script(Director& director, const std::shared_ptr<const Source>& source) {
    return compile_body(director, source, source->name, parser::parse_script(source), true);
}

Block* compile_statement(Director& director, const std::shared_ptr<const Source>& source,
                         const parser::Node& statement) {
    return compile_body(director, source, source->name, {.span = statement.span, .children = {statement}},
                        true);
}

Block* compile_expression(Director& director, const std::shared_ptr<const Source>& source,
                          const parser::Node& expression) {
    director.causes().idle_watch.name_usage.read(source, expression);
    const CompileTarget target = compile_target_of(director);
    return director.heap.make<Block>(
        CodeGenerator(target, source, source->name, expression).formula(expression));
}

std::shared_ptr<const Source> source_in_text(const Director& director, const Text& text, const char* name) {
    // Only a span in a file is kept as the use site, so that a chain of texts that run texts stays short.
    SourceSpan use_site = director.current_span();
    if (use_site.source && use_site.source->is_computed)
        use_site = SourceSpan(use_site.source->included_from);
    spend_steps(std::ssize(text.text));
    return std::make_shared<Source>(
        Source{name, std::string(text.text), text.literal, use_site, !text.literal.source});
}

Block* compile_action(Director& director, const std::shared_ptr<const Source>& source) {
    return compile_body(director, source, "an action", parser::parse_script(source), false);
}

}  // namespace oscar::inline director
